package formats

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"hopline/internal/click"
	"hopline/internal/link/destination"
	"hopline/internal/visitor"
)

// Click is one row as a click. The importer finds its link.
type Click struct {
	click.Click
	// Host is empty if the row names none.
	Host string
	// Path is the link's code. With Visited, it is the path that a visitor asked for, which may have more than the code.
	Path    string
	Visited bool
	// InTotal means that the total which the same product gives for the link includes the click.
	InTotal bool
}

// firstClick is before any short link.
var firstClick = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// clockSkew is how far the clock of whatever counted a click may be ahead.
const clockSkew = time.Minute

// clickRow is a record being read as a click.
type clickRow struct {
	*Reader
	*Record
	Click
}

// Click reads a record of a file of clicks. If that gives the record an Err or a Skip, there is no click.
func (r *Reader) Click(record *Record) Click {
	if record.Err != nil {
		return Click{}
	}
	row := clickRow{Reader: r, Record: record}
	if kind := row.cell(fieldType); kind == "invalid_short_url" || kind == "base_url" || kind == "regular_404" {
		record.Skip = "The row is a visit that found no link."
		return Click{}
	}
	if record.Err = errors.Join(row.readTime(), row.readLink(), row.readBot()); record.Err != nil {
		return Click{}
	}
	if r.layout.Format == Hopline {
		row.readLabels()
	} else {
		row.readVisit()
	}
	// Hopline's totals count people, and the others' count every visit.
	row.InTotal = !row.Bot || r.layout.Format != Hopline
	return row.Click
}

// cell returns a field's cell without padding, or "" if it has none or a database's NULL.
func (r *clickRow) cell(field Field) string {
	index, mapped := r.clickColumns[field]
	if !mapped {
		return ""
	}
	cell := strings.Trim(r.Cells[index], padding)
	if r.layout.Format != Hopline && field != fieldCode && (cell == `\N` || cell == "NULL" || cell == "null" || cell == "Unknown") {
		return ""
	}
	return cell
}

func (r *clickRow) refuse(field Field, why any) error {
	return invalid(field, "%.200q in the column %q %v.", r.cell(field), r.layout.ColumnOf(field), why)
}

func (r *clickRow) readTime() error {
	switch at, err := r.dates.parse(r.cell(fieldAt)); {
	case r.cell(fieldAt) == "" || err == nil && at.IsZero():
		return invalid(fieldAt, "The row has no time.")
	case err != nil:
		return r.refuse(fieldAt, err)
	case at.After(r.layout.Now.Add(clockSkew)):
		return r.refuse(fieldAt, "is in the future. If the file's times are not in UTC, set the import's time zone")
	case at.Before(firstClick):
		return r.refuse(fieldAt, "is before the year 2000")
	default:
		r.At = at.UnixMilli()
		return nil
	}
}

func (r *clickRow) readLink() error {
	host, path := splitShortURL(r.cell(fieldShortURL))
	code := r.cell(fieldCode)
	if r.Host, r.Path, r.Visited = host, strings.Trim(unescape(cmp.Or(code, path)), "/"), code == ""; r.Path == "" {
		return invalid(fieldCode, "The row does not say which link was clicked.")
	}
	// Beside a code, an empty domain is the default one.
	if _, mapped := r.clickColumns[fieldDomain]; mapped && code != "" {
		r.Host, _ = splitShortURL(r.cell(fieldDomain))
	}
	return nil
}

func (r *clickRow) readBot() error {
	cell := r.cell(fieldBot)
	bot, ok := parseFlag(cell)
	if r.Bot = bot || strings.EqualFold(cell, "Potential bot"); !ok && !r.Bot && cell != "" {
		return r.refuse(fieldBot, "is neither true nor false")
	}
	return nil
}

// readLabels reads the rest of a row of Hopline's export. That tells no visitors apart, so each click has one of its own.
func (r *clickRow) readLabels() {
	for d := range (labelled | click.Referrer.Set()).All {
		r.Traits[d] = click.ReadLabel(d, r.cell(fieldOf(d)))
	}
	if r.Traits[click.Source] != click.Scanned {
		r.Traits[click.Source] = ""
	}
	r.Visitor = rand.Uint64()
}

// readVisit reads the rest of a row that has what the visitor sent.
func (r *clickRow) readVisit() {
	userAgent := r.cell(fieldUserAgent)
	var agent visitor.Agent
	switch {
	case userAgent != "":
		agent = r.agents.Parse(strings.TrimPrefix(userAgent, "-")) // YOURLS writes a dash for none, which makes a bot.
	case !r.Bot:
		// Shlink can be told to keep no user agents, and its web client once exported only these names.
		agent.Browser, agent.OS = r.agentName(click.Browser), r.agentName(click.OS)
	}
	if r.Bot = r.Bot || agent.Bot; r.Bot {
		agent = visitor.Agent{}
	}
	place := r.readPlace()
	r.Traits = click.Traits{
		click.Referrer: referrerOf(r.cell(fieldReferrer)), click.Country: place.Country, click.City: place.City,
		click.Device: agent.Device, click.Browser: agent.Browser, click.OS: agent.OS,
	}
	r.Traits.DescribeArrival(destination.Query(r.cell(fieldShortURL)), r.cell(fieldDestination))

	// A visitor is one for a UTC day. Without an address, those with the same browser and place cannot be told apart.
	if address := r.cell(fieldAddress); address == "" && userAgent == "" {
		r.Visitor = rand.Uint64()
	} else {
		sum := sha256.Sum256(fmt.Appendln(nil, r.At/(24*time.Hour).Milliseconds(), address, userAgent, place.Country, place.City))
		r.Visitor = binary.LittleEndian.Uint64(sum[:])
	}
}

// shlinkNames has Hopline's names for those of Shlink's web client that differ.
var shlinkNames = map[string]string{
	"Others": "", "Microsoft Edge": "Edge", "Samsung Internet for Android": "Samsung Internet", "Chromium": "Chrome", "Chrome OS": "ChromeOS",
}

func (r *clickRow) agentName(d click.Dimension) string {
	if name, differs := shlinkNames[r.cell(fieldOf(d))]; differs {
		return name
	}
	return click.ReadLabel(d, r.cell(fieldOf(d)))
}

// referrerOf reads a Referer header, or the bare host to which Shlink's web client shortens it.
func referrerOf(cell string) string {
	if cell == "" || strings.EqualFold(cell, "direct") {
		return visitor.Direct
	}
	if !strings.Contains(cell, "://") {
		cell = "https://" + cell
	}
	// A bare IP address has another pseudonym in each upload, by which its click would not be known again.
	if host := visitor.Referrer(cell); !pseudonym.MatchString(host) {
		return host
	}
	return ""
}

func (r *clickRow) readPlace() (place visitor.Place) {
	field := fieldOf(click.Country)
	located := struct{ CountryCode, CountryName, CityName string }{CountryName: r.cell(field), CityName: r.cell(fieldOf(click.City))}
	if cell := r.cell(fieldLocation); cell != "" {
		if field = fieldLocation; json.Unmarshal([]byte(cell), &located) != nil {
			r.Remarks = append(r.Remarks, Remark{Field: field, Message: "The click's location is left out, since it is not as Shlink writes it."})
			return place
		}
	}
	country := cmp.Or(located.CountryCode, located.CountryName)
	if place.Country = countryCode(country); place.Country == "" && len(country) > len("A1") {
		r.Remarks = append(r.Remarks, Remark{Field: field, Message: fmt.Sprintf("%.100q is no known country, so the click has none.", country)})
	}
	if place.Country != "" && located.CityName != "" {
		place.City = click.ReadLabel(click.City, located.CityName+", "+place.Country)
	}
	return place
}
