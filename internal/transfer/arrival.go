package transfer

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"hopline/internal/fault"
	"hopline/internal/link"
	"hopline/internal/transfer/formats"
)

// arrivalOf returns the link that a record describes, or the faults of its row.
func (s *stored) arrivalOf(r *formats.Record) (link.Arrival, error) {
	if r.Err != nil {
		return link.Arrival{}, r.Err
	}
	a := link.Arrival{
		Codes: r.Codes, Domain: r.Domain, URL: r.URL, Title: r.Title, Tags: slices.Concat(r.Tags, s.Settings.Tags),
		ExternalID: r.ExternalID, Metadata: r.Metadata, Redirect: r.Redirect, FallbackURL: r.FallbackURL,
		CreatedAt: r.CreatedAt, StartsAt: r.StartsAt, ExpiresAt: r.ExpiresAt, Disabled: r.Disabled, Locked: r.Locked,
		MaxClicks: r.MaxClicks, Spent: int(min(*cmp.Or(r.Spent, new(min(r.Clicks, int64(r.MaxClicks)))), math.MaxInt32)),
		Clicks: r.Clicks, Returning: s.Plan.Format == formats.Hopline,
	}
	if len(a.Codes) == 0 {
		a.Identity = identityOf(r, s.Plan.Columns)
	}
	if !a.Returning || r.JSON == nil {
		return a, nil
	}
	var whole exportedLink
	if err := json.Unmarshal(r.JSON, &whole); err != nil {
		return a, fault.New(fault.Invalid, "The row is not a link as Hopline exports it: %v.", err)
	}
	whole.restore(&a, s.Settings)
	if a.Locked {
		r.Note = formats.PasswordNote
	}
	return a, nil
}

// identityOf stands for a row in whatever order its columns come. Columns that are not imported
// count too: a mailing has one URL for everybody, and wants a link for each recipient.
// A value goes with its column's name, so that row 1, seat 2 is not row 2, seat 1.
func identityOf(r *formats.Record, columns []string) string {
	filled := make([]string, 0, len(r.Cells))
	for i, cell := range r.Cells {
		switch cell = strings.TrimSpace(cell); {
		case cell == "":
		case cell == r.URL || i >= len(columns):
			filled = append(filled, cell) // A bare list has no name for its URLs.
		default:
			filled = append(filled, strings.ToLower(columns[i])+"\x01"+cell)
		}
	}
	slices.Sort(filled)
	return strings.Join(filled, "\x00")
}
