package formats

import (
	"strings"
	"unicode"
)

// Field is a part of a link that a column can hold. The values are part of the public API.
type Field string

// Column says which column of a file holds a field.
type Column struct {
	Field Field
	Name  string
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

// harm is what a cell that cannot be read costs.
type harm bool

const (
	// harmful fails the row, since without the cell the link would lead elsewhere or be more open.
	harmful harm = true
	// harmless leaves the cell out, with a remark.
	harmless harm = false
)

// fields has the column names that mean each field in any file, folded, the surest first.
// Cells are read in this order.
var fields = []struct {
	field Field
	harm  harm
	read  func(row *row, cell string) error
	names string
}{
	{fieldURL, harmful, (*row).readURL, "destinationurl longurl originalurl targeturl destination longlink url " + vagueURLNames},
	{fieldCode, harmful, (*row).readCode, "code shortcode slug alias customalias customslug keyword backhalf slashtag key"},
	{fieldCodes, harmful, (*row).readCodes, "codes othercodes aliases customlink customlinks custombitlink custombitlinks"},
	{fieldShortURL, harmful, (*row).readShortURL, "shorturl shortlink bitlink shortenedurl tinyurl"},
	{fieldDomain, harmful, (*row).readDomain, "domain"},
	{fieldTitle, harmless, (*row).readTitle, "title linktitle name description"},
	{fieldTags, harmless, (*row).readTags, "tags tag labels"},
	{fieldExternalID, harmless, (*row).readExternalID, "externalid"},
	{fieldMetadata, harmless, (*row).readMetadata, "metadata"},
	{fieldCreatedAt, harmless, (*row).readCreatedAt, "createdat datecreated created createdon createddate creationdate timestamp date"},
	{fieldStartsAt, harmful, (*row).readStartsAt, "startsat validsince validfrom"},
	{fieldExpiresAt, harmful, (*row).readExpiresAt, "expiresat expires expireson expiry expirydate expiration expirationdate validuntil expirein"},
	{fieldMaxClicks, harmful, (*row).readMaxClicks, "maxclicks maxvisits maxusages clicklimit clickslimit"},
	{fieldSpentClicks, harmful, (*row).readSpentClicks, "spentclicks"},
	{fieldClicks, harmless, (*row).readClicks, "clicks totalclicks clickcount visits visitcount visitscount visitssummary hits engagements totalengagements"},
	{fieldImportedClicks, harmless, (*row).readClicks, "importedclicks"},
	{fieldRedirect, harmless, (*row).readRedirect, "redirect redirecttype redirectstatus"},
	{fieldFallbackURL, harmless, (*row).readFallbackURL, "fallbackurl expiredurl"},
	{fieldForwardQuery, harmless, (*row).readForwardQuery, "forwardquery"},
	{fieldStatus, harmful, (*row).readStatus, "status active enabled"},
	{fieldDisabled, harmful, (*row).readDisabled, "disabled banned"},
	{fieldPassword, harmful, (*row).readPassword, "password haspassword passwordprotected"},
}

// vagueURLNames may also head a column of something else, such as streets.
const vagueURLNames = "target link urls links address website"

// Fields returns every field that a column can be mapped to.
func Fields() []Field {
	all := make([]Field, len(fields))
	for i, f := range fields {
		all[i] = f.field
	}
	return all
}

// fold makes "Created at (UTC)", "created_at" and "createdAt" one name.
func fold(name string) string {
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
	return names
}()

func known(name string) bool { return knownNames[fold(name)] }
