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

// arrivalOf returns the link that a record describes, or the faults of its row. It may add to the record's remarks.
func (s *storedImport) arrivalOf(reader *formats.Reader, r *formats.Record) (imports.Row, error) {
	if r.Err != nil {
		return imports.Row{}, r.Err
	}
	a := imports.Row{
		Edit:  link.Edit{Settings: r.Settings, Blanks: r.Blanks},
		Codes: r.Codes, Domain: r.Domain, CreatedAt: r.CreatedAt, Locked: r.Locked,
		Spent:  int(min(*cmp.Or(r.Spent, new(min(r.Clicks, int64(r.MaxClicks)))), math.MaxInt32)),
		Clicks: r.Clicks, FromHopline: s.Layout.Format == formats.Hopline, Imported: r.Imported,
	}
	if a.Disabled = r.Disabled && !r.Locked; r.Enabled {
		a.Give("disabled", a.Disabled)
	}
	// An earlier import may have overlooked the codes, unless they are in a known product's own column.
	if len(a.Codes) == 0 || s.Layout.Format == formats.Generic || s.Settings.mapsCodes() {
		a.Identity = reader.Identify(r)
	}
	if a.FromHopline && r.JSON != nil {
		var whole exporter.Link
		if err := json.Unmarshal(r.JSON, &whole); err != nil {
			return a, fault.New(fault.Invalid, "The row is not a link as Hopline exports it: %v.", err)
		}
		if s.restore(&a, &whole); a.Locked {
			r.Remarks = append(r.Remarks, formats.PasswordRemark)
		}
	}
	if len(s.Settings.Tags) > 0 {
		a.Give("tags", slices.Concat(a.Tags, s.Settings.Tags))
	}
	// A person who calls a link active asks by name that it be enabled. An export only repeats how things once stood.
	if s.Layout.ByHand {
		a.Lifts = []string{"disabled"}
	}
	switch {
	case !a.ExpiresAt.IsZero() && !a.ExpiresAt.After(s.StartedAt):
		message := "The link arrives expired: its expiry is " + a.ExpiresAt.Format(time.DateOnly) + "."
		r.Remarks = append(r.Remarks, formats.Remark{Field: "expiresAt", Message: message, Closed: true})
	case a.MaxClicks > 0 && a.Spent >= a.MaxClicks:
		r.Remarks = append(r.Remarks, formats.Remark{Field: "maxClicks", Message: "The row's click limit is used up, so a new link arrives closed.", Closed: true})
	}
	return a, nil
}

// mapsCodes reports whether the caller has named a column of codes.
func (s Settings) mapsCodes() bool {
	return slices.ContainsFunc(s.Mapping, func(a Assignment) bool { return a.Field == "code" || a.Field == "codes" || a.Field == "shortUrl" })
}

// restore completes a row of Hopline's own JSON export, which gives a whole link. It takes from the export what a record
// has no column for, and the text that reading a cell may have tidied, unless the import maps that field to another column.
func (s *storedImport) restore(a *imports.Row, e *exporter.Link) {
	unmoved := func(name string) bool { return s.Layout.ColumnOf(formats.Field(name)) == name }
	settings := a.Settings
	settings.Disabled = a.Disabled || a.Locked
	e.Settings.PasswordHash = e.PasswordHash
	for _, f := range link.Fields {
		switch f.Name {
		case "url", "redirectType", "startsAt", "expiresAt", "maxClicks", "disabled", "fallbackUrl":
		case "title", "tags", "externalId", "metadata":
			if unmoved(f.Name) {
				f.Copy(&settings, &e.Settings)
			}
		default:
			f.Copy(&settings, &e.Settings)
		}
	}
	if unmoved("domain") {
		a.Domain = e.Domain
	}
	a.Edit, a.Whole, a.Spent = settings.AsEdit(), true, e.SpentClicks
	if settings.Redirect == 0 {
		a.Omit("redirectType") // An export always has one, so a row without it says nothing of it.
	}
	// A link must not open to everybody by moving.
	a.Locked = !a.Disabled && e.Password && e.PasswordHash == ""
}
