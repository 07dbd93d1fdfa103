package importer

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"time"

	"hopline/internal/integration/exporter"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/link"
	"hopline/internal/link/imports"
	"hopline/internal/platform/fault"
)

// linkRowOf returns the link that a record describes, or the faults of its row. It may add to the record's remarks.
func (s *storedImport) linkRowOf(reader *formats.Reader, record *formats.Record) (imports.Row, error) {
	if record.Err != nil {
		return imports.Row{}, record.Err
	}
	out := imports.Row{
		Edit:  link.Edit{Settings: record.Settings, Blanks: record.Blanks},
		Codes: record.Codes, Domain: record.Domain, CreatedAt: record.CreatedAt, Locked: record.Locked,
		Spent:  int(min(*cmp.Or(record.Spent, new(min(record.Clicks, int64(record.MaxClicks)))), math.MaxInt32)),
		Clicks: record.Clicks, FromHopline: s.Layout.Format == formats.Hopline, Imported: record.Imported,
	}
	if out.Disabled = record.Disabled && !record.Locked; record.Enabled {
		out.Give("disabled", out.Disabled)
	}
	// An earlier import may have overlooked the codes, unless they are in a known product's own column.
	if len(out.Codes) == 0 || s.Layout.Format == formats.Generic || s.Settings.mapsCodes() {
		out.Identity = reader.Identify(record)
	}
	if out.FromHopline && record.JSON != nil {
		var whole exporter.Link
		if err := json.Unmarshal(record.JSON, &whole); err != nil {
			return out, fault.New(fault.Invalid, "The row is not a link as Hopline exports it: %v.", err)
		}
		if s.completeFromExport(&out, &whole); out.Locked {
			record.Remarks = append(record.Remarks, formats.PasswordRemark)
		}
	}
	if len(s.Settings.Tags) > 0 {
		out.Give("tags", slices.Concat(out.Tags, s.Settings.Tags))
	}
	// A person who calls a link active asks by name that it be enabled. An export only repeats how things once stood.
	if s.Layout.ByHand {
		out.Lifts = []string{"disabled"}
	}
	switch {
	case !out.ExpiresAt.IsZero() && !out.ExpiresAt.After(s.StartedAt):
		message := "The link arrives expired: its expiry is " + out.ExpiresAt.Format(time.DateOnly) + "."
		record.Remarks = append(record.Remarks, formats.Remark{Field: "expiresAt", Message: message, Closed: true})
	case out.MaxClicks > 0 && out.Spent >= out.MaxClicks:
		record.Remarks = append(record.Remarks, formats.Remark{Field: "maxClicks", Message: "The row's click limit is used up, so a new link arrives closed.", Closed: true})
	}
	return out, nil
}

// mapsCodes reports whether the caller has named a column of codes.
func (s Settings) mapsCodes() bool {
	return slices.ContainsFunc(s.Mapping, func(out Assignment) bool {
		return out.Field == "code" || out.Field == "codes" || out.Field == "shortUrl"
	})
}

// completeFromExport completes a row of Hopline's own JSON export, which gives a whole link. It takes from the export what a record
// has no column for, and the text that reading a cell may have tidied, unless the import maps that field to another column.
func (s *storedImport) completeFromExport(out *imports.Row, e *exporter.Link) {
	ownColumn := func(name string) bool { return s.Layout.ColumnOf(formats.Field(name)) == name }
	settings := out.Settings
	settings.Disabled = out.Disabled || out.Locked
	e.Settings.PasswordHash = e.PasswordHash
	for _, f := range link.Fields {
		switch f.Name {
		case "url", "redirectType", "startsAt", "expiresAt", "maxClicks", "disabled", "fallbackUrl":
		case "title", "tags", "externalId", "metadata":
			if ownColumn(f.Name) {
				f.Copy(&settings, &e.Settings)
			}
		default:
			f.Copy(&settings, &e.Settings)
		}
	}
	if ownColumn("domain") {
		out.Domain = e.Domain
	}
	out.Edit, out.Whole, out.Spent, out.AnyCase = settings.AsEdit(), ownColumn("domain"), e.SpentClicks, e.AnyCase
	if settings.Redirect == 0 {
		out.Omit("redirectType") // An export always has one, so a row without it says nothing of it.
	}
	// A link whose password hash is missing must not open to everybody by being imported.
	out.Locked = !out.Disabled && e.Password && e.PasswordHash == ""
}
