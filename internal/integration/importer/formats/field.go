package formats

import (
	"regexp"
	"strings"
	"unicode"
)

// Field is a part of a link that a column can hold. The values are part of the public API.
type Field string

var capital = regexp.MustCompile(`[A-Z]`)

// words returns the name as plain words for a message, since each API spells it in its own way.
func (f Field) words() string { return strings.ToLower(capital.ReplaceAllString(string(f), " $0")) }

// Column says which column of a file holds a field.
type Column struct {
	Field Field  `bson:"field"`
	Name  string `bson:"name"`
}

const (
	fieldURL            Field = "url"
	fieldCode           Field = "code"
	fieldCodes          Field = "codes"
	fieldShortURL       Field = "shortUrl"
	fieldDomain         Field = "domain"
	fieldTitle          Field = "title"
	fieldTags           Field = "tags"
	fieldExternalID     Field = "externalId"
	fieldMetadata       Field = "metadata"
	fieldCreatedAt      Field = "createdAt"
	fieldStartsAt       Field = "startsAt"
	fieldExpiresAt      Field = "expiresAt"
	fieldClicks         Field = "clicks"
	fieldImportedClicks Field = "importedClicks"
	fieldMaxClicks      Field = "maxClicks"
	fieldSpentClicks    Field = "spentClicks"
	fieldRedirect       Field = "redirect"
	fieldFallbackURL    Field = "fallbackUrl"
	fieldForwardQuery   Field = "forwardQuery"
	fieldStatus         Field = "status"
	fieldDisabled       Field = "disabled"
	fieldPassword       Field = "password"
)

// errorPolicy says what happens to a row when one of its cells cannot be parsed.
type errorPolicy bool

const (
	// failRow is for a cell without which the link would lead elsewhere or lose a restriction.
	failRow errorPolicy = true
	// dropCell imports the row without the cell, and adds a remark.
	dropCell errorPolicy = false
)

// fields lists each field with the normalised column names that mean it in any file, the most reliable
// first. A row's cells are read in this order.
var fields = []struct {
	field   Field
	onError errorPolicy
	read    func(row *row, cell string) error
	names   string
}{
	{fieldURL, failRow, (*row).readURL, "destinationurl longurl originalurl targeturl destination longlink url " + ambiguousURLNames},
	{fieldCode, failRow, (*row).readCode, "code shortcode slug alias customalias customslug keyword backhalf slashtag key"},
	{fieldCodes, failRow, (*row).readCodes, "codes othercodes aliases customlink customlinks custombitlink custombitlinks"},
	{fieldShortURL, failRow, (*row).readShortURL, "shorturl shortlink bitlink shortenedurl tinyurl"},
	{fieldDomain, failRow, (*row).readDomain, "domain"},
	{fieldTitle, dropCell, (*row).readTitle, "title linktitle name description"},
	{fieldTags, dropCell, (*row).readTags, "tags tag labels"},
	{fieldExternalID, dropCell, (*row).readExternalID, "externalid"},
	{fieldMetadata, dropCell, (*row).readMetadata, "metadata"},
	{fieldCreatedAt, dropCell, (*row).readCreatedAt, "createdat datecreated created createdon createddate creationdate timestamp date"},
	{fieldStartsAt, failRow, (*row).readStartsAt, "startsat validsince validfrom"},
	{fieldExpiresAt, failRow, (*row).readExpiresAt, "expiresat expires expireson expiry expirydate expiration expirationdate validuntil expirein"},
	{fieldMaxClicks, failRow, (*row).readMaxClicks, "maxclicks maxvisits maxusages clicklimit clickslimit"},
	{fieldSpentClicks, failRow, (*row).readSpentClicks, "spentclicks"},
	{fieldClicks, dropCell, (*row).readClicks, "clicks totalclicks clickcount visits visitcount visitscount visitssummary hits engagements totalengagements"},
	{fieldImportedClicks, dropCell, (*row).readClicks, "importedclicks"},
	{fieldRedirect, dropCell, (*row).readRedirect, "redirect redirecttype redirectstatus"},
	{fieldFallbackURL, dropCell, (*row).readFallbackURL, "fallbackurl expiredurl"},
	{fieldForwardQuery, dropCell, (*row).readForwardQuery, "forwardquery"},
	{fieldStatus, failRow, (*row).readStatus, "status active enabled"},
	{fieldDisabled, failRow, (*row).readDisabled, "disabled banned"},
	{fieldPassword, failRow, (*row).readPassword, "password haspassword passwordprotected"},
}

// ambiguousURLNames may also name a column of something else, such as street addresses.
const ambiguousURLNames = "target link urls links address website"

// Fields returns every field that a column can be mapped to.
func Fields() []Field {
	all := make([]Field, len(fields))
	for i, f := range fields {
		all[i] = f.field
	}
	return all
}

// normaliseName maps "Created at (UTC)", "created_at" and "createdAt" to the same name.
func normaliseName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "(utc)"))
}

var knownNames = func() map[string]bool {
	names := map[string]bool{}
	for _, f := range fields {
		for name := range strings.FieldsSeq(f.names) {
			names[name] = true
		}
	}
	// Most other names of a click's fields are common words, which a row of links may hold too.
	for name := range strings.FieldsSeq("clicktime referrer referer useragent visitedurl") {
		names[name] = true
	}
	return names
}()

func isKnownName(name string) bool { return knownNames[normaliseName(name)] }
