package formats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"hopline/internal/integration/sheet"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// row is a record being read. Each of its read methods takes a cell that is not empty, and
// returns an error that completes the sentence `"value" in the column "name" …`.
type row struct {
	Record
	layout *Layout
	source sheet.Row
	dates  dateParser
	// column is the index of the current cell.
	column               int
	hasCode, hadPassword bool
	// clicksUnknown means that a total could not be read.
	clicksUnknown bool
}

// cell returns the current cell without padding, or "" for a database's NULL.
func (r *row) cell(field Field) string {
	cell := strings.Trim(r.Cells[r.column], padding)
	if cell == `\N` || cell == "NULL" && r.layout.Format == YOURLS && field != fieldCode {
		return ""
	}
	return cell
}

func (r *row) readCell(field Field, onError errorPolicy, read func(*row, string) error) {
	var err error
	cell, formula := r.cell(field), r.source.Formulas[r.column]
	switch isAddress := field == fieldURL || field == fieldShortURL || field == fieldFallbackURL; {
	case formula != "" && cell == "" && field == fieldPassword:
		r.lock()
	case formula != "" && (cell == "" || isAddress):
		// The formula replaces the label, so that importing the result file does not take the label for a URL.
		cell, err = "="+strings.TrimPrefix(formula, "="), errFormula
		r.Cells[r.column] = cell
	case cell != "":
		err = read(r, cell)
	}
	switch {
	case err == nil:
	case onError == failRow:
		r.Err = errors.Join(r.Err, invalid(field, "%s %v.", r.quote(cell), err))
	default:
		r.clicksUnknown = r.clicksUnknown || field == fieldClicks || field == fieldImportedClicks
		r.remark(field, "%s is left out, since it %v.", r.quote(cell), err)
	}
}

var errFormula = errors.New("is a formula whose result is not known. Put its value in its place")

func (r *row) quote(cell string) string {
	return fmt.Sprintf("%.200q in the column %q", cell, r.layout.Columns[r.column])
}

func (r *row) remark(field Field, format string, args ...any) {
	r.Remarks = append(r.Remarks, Remark{Field: field, Message: fmt.Sprintf(format, args...)})
}

// finish runs the checks that need the whole row.
func (r *row) finish() Record {
	switch {
	case r.Skip != "":
		r.Err = nil
	case r.Err != nil:
	case r.URL == "":
		r.Err = fault.New(fault.InvalidURL, "The row has no destination URL.").On(string(fieldURL))
	case r.clicksUnknown && r.MaxClicks > 0 && r.Spent == nil:
		r.Err = invalid(fieldClicks, "The link has a click limit, and its total cannot be read, so nothing says how much of the limit is spent. Write the total as a whole number.")
	}
	r.Misread = r.Misread || (r.Err != nil || r.Skip != "") && len(r.source.Links)+len(r.source.Formulas) > 0
	return r.Record
}

func (r *row) readCode(cell string) error {
	r.hasCode = true
	if r.layout.Format == Dub && cell == "_root" {
		r.Skip = "The row is a domain's home page, which has no code."
		return nil
	}
	if strings.Contains(cell, "://") {
		return r.addShortURL(cell)
	}
	// Shlink exports codes percent-encoded. A valid code never contains a percent sign, so decoding is always safe.
	return r.addCode(unescape(cell))
}

func (r *row) readCodes(cell string) error {
	codes, err := splitList(cell)
	for _, code := range codes {
		if strings.Trim(code, "/") == "" {
			continue
		}
		add := r.addCode
		if strings.Contains(code, "://") || r.layout.Format != Hopline && sheet.StartsAsURL(strings.ToLower(code)) {
			add = r.addShortURL
		}
		err = cmp.Or(err, add(code))
	}
	return err
}

// readShortURL reads the domain and code from a short URL. It adds no code if the path ends in one
// that the row already has, since the rest may be a base path.
func (r *row) readShortURL(cell string) error {
	if isNull(cell) {
		return nil
	}
	address, err := r.address(cell)
	if err != nil {
		return err
	}
	host, path := splitShortURL(address)
	path = strings.ToLower("/" + strings.Trim(unescape(path), "/"))
	isCode := func(code string) bool { return strings.HasSuffix(path, "/"+strings.ToLower(code)) }
	if r.hasCode && (host == "" || path == "/" || strings.Contains(address, "?") || r.layout.Format == Hopline || slices.ContainsFunc(r.Codes, isCode)) {
		r.Domain = cmp.Or(r.Domain, host)
		return nil
	}
	return r.addShortURL(address)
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
	// A JSON string has lost its quotes in the cell, so the value is taken from the row's object.
	var object map[string]json.RawMessage
	if r.JSON != nil {
		_ = json.Unmarshal(r.JSON, &object) // The sheet reader has already validated it.
	}
	if value := object[r.layout.Columns[r.column]]; value != nil {
		cell, r.Cells[r.column] = string(value), string(value)
	}
	switch {
	case isNull(cell):
	case json.Valid([]byte(cell)):
		r.Metadata = link.JSON(cell)
	default:
		quoted, _ := json.Marshal(cell) // A string cannot fail.
		r.Metadata = link.JSON(quoted)
		r.remark(fieldMetadata, "%s is not JSON, so it is kept as text.", r.quote(cell))
	}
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

func (r *row) readForwardQuery(cell string) error {
	forward, ok := parseFlag(cell)
	if !ok {
		return errNoFlag
	}
	if !isNull(cell) {
		r.ForwardQuery, r.Blanks = forward, link.Zero("forwardQuery")
	}
	return nil
}

// readShlinkLimits reads the start, expiry and click limit from the "meta" object of Shlink's API.
func readShlinkLimits(r *row, cell string) error {
	var meta struct {
		ValidSince, ValidUntil time.Time
		MaxVisits              int32
	}
	if json.Unmarshal([]byte(cell), &meta) != nil || meta.MaxVisits < 0 {
		return errors.New("does not hold validSince, validUntil and maxVisits as Shlink writes them")
	}
	r.StartsAt = cmp.Or(r.StartsAt, meta.ValidSince.UTC())
	r.ExpiresAt = cmp.Or(r.ExpiresAt, meta.ValidUntil.UTC())
	r.MaxClicks = cmp.Or(r.MaxClicks, int(meta.MaxVisits))
	return nil
}
