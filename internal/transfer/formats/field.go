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
	fieldStatus         Field = "status"
	fieldDisabled       Field = "disabled"
	fieldPassword       Field = "password"
)

// fields has the column names that mean each field in any file, folded, the surest first.
// Cells are read in this order.
var fields = []struct {
	field Field
	names string
	read  func(row *row, cell string) error
}{
	{fieldURL, "destinationurl longurl originalurl targeturl destination longlink url target link urls links address website", (*row).readURL},
	{fieldCode, "code shortcode slug alias customalias customslug keyword backhalf key", (*row).readCode},
	{fieldCodes, "codes othercodes aliases customlink customlinks custombitlinks", (*row).readCodes},
	{fieldShortURL, "shorturl shortlink bitlink shortenedurl", (*row).readShortURL},
	{fieldDomain, "domain", (*row).readDomain},
	{fieldTitle, "title linktitle name description", (*row).readTitle},
	{fieldTags, "tags tag labels", (*row).readTags},
	{fieldExternalID, "externalid", (*row).readExternalID},
	{fieldMetadata, "metadata", (*row).readMetadata},
	{fieldCreatedAt, "createdat datecreated created createdon createddate creationdate timestamp date", (*row).readCreatedAt},
	{fieldStartsAt, "startsat validsince validfrom", (*row).readStartsAt},
	{fieldExpiresAt, "expiresat expires expireson expiry expirydate expiration expirationdate validuntil expirein", (*row).readExpiresAt},
	{fieldClicks, "clicks totalclicks clickcount visits visitcount visitscount visitssummary hits engagements totalengagements", (*row).readClicks},
	{fieldImportedClicks, "importedclicks", (*row).readClicks},
	{fieldMaxClicks, "maxclicks maxvisits", (*row).readMaxClicks},
	{fieldSpentClicks, "spentclicks", (*row).readSpentClicks},
	{fieldRedirect, "redirect redirecttype redirectstatus", (*row).readRedirect},
	{fieldFallbackURL, "fallbackurl expiredurl", (*row).readFallbackURL},
	{fieldStatus, "status active enabled", (*row).readStatus},
	{fieldDisabled, "disabled banned", (*row).readDisabled},
	{fieldPassword, "password haspassword passwordprotected", (*row).readPassword},
}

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
