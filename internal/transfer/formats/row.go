package formats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"
)

// row is a record being read. Each of its read methods takes a cell that is not empty, and
// returns an error that completes the sentence `"value" in the column "name" …`.
type row struct {
	Record
	format Format
	dates  calendar
	// hyperlink is the target behind the cell at hand.
	hyperlink string
	hasCode   bool
}

func (r *row) readURL(cell string) (err error) {
	r.URL, err = r.address(cell)
	return err
}

func (r *row) readFallbackURL(cell string) (err error) {
	if !absent(cell) {
		r.FallbackURL, err = r.address(cell)
	}
	return err
}

// address takes the hyperlink behind a label. Editing a cell leaves its old hyperlink in
// place, so of two different URLs either may be the one meant.
func (r *row) address(cell string) (string, error) {
	plain := func(address string) string {
		return strings.ToLower(strings.TrimSuffix(strings.Replace(unescape(address), "/#", "#", 1), "/"))
	}
	switch {
	case r.hyperlink == "":
		return cell, nil
	case !strings.Contains(cell, "://"):
		return r.hyperlink, nil
	case plain(cell) == plain(r.hyperlink):
		return cell, nil
	default:
		return "", fmt.Errorf("has a hyperlink to another address, %.200q. Remove the hyperlink, or make the two agree", r.hyperlink)
	}
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (r *row) readCode(cell string) error {
	r.hasCode = true
	if r.format == Dub && cell == "_root" {
		r.Skip = "The row is a domain's home page, which has no code."
		return nil
	}
	if strings.Contains(cell, "://") {
		return r.addShortURL(cell)
	}
	return r.addCode(cell)
}

func (r *row) readCodes(cell string) error {
	codes, err := splitList(cell)
	for _, code := range codes {
		add := r.addCode
		if strings.Contains(code, "://") || r.format == Bitly && strings.Contains(code, "/") {
			add = r.addShortURL
		}
		err = cmp.Or(err, add(code))
	}
	return err
}

// readShortURL yields to a column of codes, because a short URL may have a base path.
func (r *row) readShortURL(cell string) error {
	if absent(cell) {
		return nil
	}
	if r.hasCode {
		host, _ := splitShortURL(cell)
		r.Domain = cmp.Or(r.Domain, host)
		return nil
	}
	return r.addShortURL(cell)
}

func (r *row) addShortURL(address string) error {
	host, path := splitShortURL(address)
	r.Domain = cmp.Or(r.Domain, host)
	return r.addCode(unescape(path))
}

// splitShortURL takes "https://old.example/menu", "old.example/menu" and "menu".
func splitShortURL(address string) (host, path string) {
	_, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		rest = address
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	host, path, _ = strings.Cut(rest, "/")
	if !hasScheme && !strings.Contains(host, ".") {
		return "", rest
	}
	return strings.ToLower(host), path
}

func (r *row) addCode(code string) error {
	if code = strings.Trim(code, "/"); code == "" {
		return errors.New("has no code")
	}
	if len(r.Codes) == maxListed {
		return errTooMany
	}
	if !slices.Contains(r.Codes, code) {
		r.Codes = append(r.Codes, code)
	}
	return nil
}

func (r *row) readDomain(cell string) error {
	// Shlink calls its main domain DEFAULT.
	if host, _ := splitShortURL(cell); host != "" {
		r.Domain = host
	}
	return nil
}

var plainSpaces = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ", "\u00a0", " ")

func (r *row) readTitle(cell string) error {
	r.Title = plainSpaces.Replace(cell)
	return nil
}

func (r *row) readTags(cell string) (err error) {
	r.Tags, err = splitList(cell)
	return err
}

func (r *row) readExternalID(cell string) error {
	r.ExternalID = cell
	return nil
}

func (r *row) readMetadata(cell string) error {
	if absent(cell) {
		return nil
	}
	if !json.Valid([]byte(cell)) {
		return errors.New("is not JSON")
	}
	r.Metadata = json.RawMessage(cell)
	return nil
}

func (r *row) readCreatedAt(cell string) error { return r.readTime(&r.CreatedAt, cell) }
func (r *row) readStartsAt(cell string) error  { return r.readTime(&r.StartsAt, cell) }
func (r *row) readExpiresAt(cell string) error { return r.readTime(&r.ExpiresAt, cell) }

func (r *row) readTime(into *time.Time, cell string) (err error) {
	*into, err = r.dates.parse(cell)
	return err
}

func (r *row) readClicks(cell string) error {
	// Shlink's API gives a summary.
	var summary struct{ Total json.Number }
	if cell[0] == '{' && json.Unmarshal([]byte(cell), &summary) == nil && summary.Total != "" {
		cell = summary.Total.String()
	}
	clicks, err := parseCount(cell)
	r.Clicks += clicks
	return err
}

func (r *row) readMaxClicks(cell string) error {
	limit, err := parseCount(cell)
	if limit > math.MaxInt32 {
		return errors.New("is too large")
	}
	r.MaxClicks = int(limit)
	return err
}

func (r *row) readSpentClicks(cell string) error {
	spent, err := parseCount(cell)
	r.Spent = &spent
	return err
}

func (r *row) readRedirect(cell string) error {
	if status, err := parseCount(cell); err == nil && status < 1000 {
		r.Redirect = int(status)
		return nil
	}
	return errors.New("is not an HTTP status such as 301 or 302")
}

// readShlinkLimits reads what Shlink's API keeps in an object of its own.
func (r *row) readShlinkLimits() error {
	var link struct {
		Meta struct {
			ValidSince, ValidUntil time.Time
			MaxVisits              int
		}
	}
	if err := json.Unmarshal(r.JSON, &link); err != nil {
		return invalid("file", "The row's meta does not hold validSince, validUntil and maxVisits as Shlink writes them.")
	}
	r.StartsAt = cmp.Or(r.StartsAt, link.Meta.ValidSince.UTC())
	r.ExpiresAt = cmp.Or(r.ExpiresAt, link.Meta.ValidUntil.UTC())
	r.MaxClicks = cmp.Or(r.MaxClicks, link.Meta.MaxVisits)
	return nil
}
