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
	"hopline/internal/platform/fault"
)

// arrivalOf returns the link that a record describes, or the faults of its row. It may add to the record's remarks.
func (s *storedImport) arrivalOf(reader *formats.Reader, r *formats.Record) (link.Arrival, error) {
	if r.Err != nil {
		return link.Arrival{}, r.Err
	}
	a := link.Arrival{
		Codes: r.Codes, Domain: r.Domain, URL: r.URL, Title: r.Title, Tags: slices.Concat(r.Tags, s.Settings.Tags),
		ExternalID: r.ExternalID, Metadata: r.Metadata, Redirect: r.Redirect, FallbackURL: r.FallbackURL, ForwardQuery: r.ForwardQuery,
		CreatedAt: r.CreatedAt, StartsAt: r.StartsAt, ExpiresAt: r.ExpiresAt, Disabled: r.Disabled, Locked: r.Locked,
		MaxClicks: r.MaxClicks, Spent: int(min(*cmp.Or(r.Spent, new(min(r.Clicks, int64(r.MaxClicks)))), math.MaxInt32)),
		Clicks: r.Clicks, Returning: s.Layout.Format == formats.Hopline, Imported: r.Imported,
		Enabled: r.Enabled, ByHand: s.Layout.ByHand,
	}
	// An earlier import may have overlooked the codes, unless they are in a known product's own column.
	if len(a.Codes) == 0 || s.Layout.Format == formats.Generic || s.Settings.mapsCodes() {
		a.Identity = link.Identity(reader.Identify(r))
	}
	if a.Returning && r.JSON != nil {
		var whole exporter.Link
		if err := json.Unmarshal(r.JSON, &whole); err != nil {
			return a, fault.New(fault.Invalid, "The row is not a link as Hopline exports it: %v.", err)
		}
		if s.restore(&a, &whole); a.Locked {
			r.Remarks = append(r.Remarks, formats.PasswordRemark)
		}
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

// restore puts in the arrival what a record has no place for, and the text that reading a cell may have tidied.
func (s *storedImport) restore(a *link.Arrival, e *exporter.Link) {
	a.Whole, a.Spent, a.FallbackWhenBroken = true, e.SpentClicks, e.FallbackWhenBroken
	a.Campaign = link.Campaign{Plan: e.Plan, PasswordHash: e.PasswordHash, Card: link.Card(e.Card)}
	// A link must not open to everybody by moving.
	a.Locked = !a.Disabled && e.Password && e.PasswordHash == ""
	a.Disabled = a.Disabled || a.Locked

	unmoved := func(field formats.Field) bool { return s.Layout.ColumnOf(field) == string(field) }
	if unmoved("domain") {
		a.Domain = e.Domain
	}
	if unmoved("title") {
		a.Title = e.Title
	}
	if unmoved("externalId") {
		a.ExternalID = e.ExternalID
	}
	if unmoved("metadata") {
		a.Metadata = e.Metadata
	}
	if unmoved("tags") {
		a.Tags = slices.Concat(e.Tags, s.Settings.Tags)
	}
}
