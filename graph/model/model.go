// Package model holds the GraphQL types that gqlgen binds to and does not generate.
package model

import (
	"context"
	"encoding/json"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"hopline/internal/click"
	"hopline/internal/click/stats"
)

// Click is one click of the feed.
type Click struct {
	At           time.Time
	Bot          bool
	LinkID, Code string
	ExternalID   *string
	Metadata     json.RawMessage
	click.Labels
}

// Breakdowns gives the dimension for each field of Stats that is the breakdown of one.
var Breakdowns = map[string]click.Dimension{
	"referrers": click.Referrer, "devices": click.Device, "browsers": click.Browser, "operatingSystems": click.OS,
	"countries": click.Country, "cities": click.City, "variants": click.Variant, "sources": click.Source,
}

// ReportLink has only as much of a link as a shared report shows.
type ReportLink struct {
	ShortURL, Title, URL string
	stats.TopLink
}

// Stats is a report. gqlgen.yml binds each of its breakdown fields to one of the two methods.
type Stats struct{ *stats.Report }

// FirstSlices returns the breakdown that the current field names, cut after that many values.
func (s Stats) FirstSlices(ctx context.Context, first int) ([]stats.Slice, error) {
	return s.Breakdown(Breakdowns[graphql.GetFieldContext(ctx).Field.Name], first)
}

// AllSlices is [Stats.FirstSlices] for a dimension with so few values that its field takes no `first`.
func (s Stats) AllSlices(ctx context.Context) ([]stats.Slice, error) {
	return s.FirstSlices(ctx, stats.MaxSlices)
}
