package stats

import (
	"context"
	"maps"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
)

const (
	// MaxConversions is the most conversions that one call reads.
	MaxConversions = 1_000_000
	// maxNamedLinks is the most links whose conversions are asked for by name. For more, the workspace's are read.
	maxNamedLinks = 2000
	// conversionsAtOnce is how many conversions share one lookup of their links.
	conversionsAtOnce = 2000
)

var errTooManyConversions = fault.New(fault.TooComplex, "This query would read more than %d conversions. Narrow the range.", MaxConversions)

// results holds what an accumulator has of conversions, beside the tallies in its buckets.
type results struct {
	want    Want
	byValue [click.Dimensions]map[string]conversion.Tally
	// converted has the clicks in the range that led to a conversion, whenever that came.
	converted map[convertedClick]bool
	bytes     int
}

type convertedClick struct {
	variant, name string
	number        uint64
}

// newResults returns nil if the query needs no conversions.
func newResults(want Want) *results {
	if !want.Conversions && !want.ABTest {
		return nil
	}
	r := &results{want: want, converted: map[convertedClick]bool{}}
	for d := range want.Breakdowns.All {
		r.byValue[d] = map[string]conversion.Tally{}
	}
	return r
}

// addConversion counts a conversion at its own time, under the dimensions of its click.
func (t *accumulator) addConversion(c conversion.Conversion, from *click.Click) {
	r := t.results
	if r == nil || !t.conditions.match(&from.Traits) {
		return
	}
	if variant := from.Traits[click.Variant]; r.want.ABTest && variant != "" && !from.Bot && !c.IsRefund() && t.covers(from.At) {
		r.converted[convertedClick{variant, c.Name, from.Visitor}] = true
		r.bytes += valueBytes
	}
	if !r.want.Conversions || !t.covers(c.At.UnixMilli()) || r.want.NoRevenue && c.IsRefund() {
		return
	}
	if r.want.NoRevenue {
		c.Money = conversion.Money{}
	}
	for _, b := range t.all {
		if len(b.starts) > 0 && b.addConversion(&c) {
			r.bytes += tallyBytes
		}
	}
	for d := range r.want.Breakdowns.All {
		if tally := r.byValue[d][from.Traits[d]]; tally.Add(&c) {
			r.byValue[d][from.Traits[d]] = tally
			r.bytes += tallyBytes
		}
	}
}

// accumulatorsOf says where a link's conversions count.
type accumulatorsOf func(link.ID) []*accumulator

// addConversionsByLink adds each link's conversions to its accumulators.
func (r *reader) addConversionsByLink(ctx context.Context, byLink map[link.ID][]*accumulator) error {
	distinct := map[*accumulator]bool{}
	for _, some := range byLink {
		for _, t := range some {
			distinct[t] = true
		}
	}
	var ids []link.ID
	if len(byLink) <= maxNamedLinks {
		ids = slices.Collect(maps.Keys(byLink))
	}
	return r.addConversions(ctx, ids, slices.Collect(maps.Keys(distinct)), func(context.Context, []link.ID) (accumulatorsOf, error) {
		return func(id link.ID) []*accumulator { return byLink[id] }, nil
	})
}

// addConversions reads the conversions that any of the accumulators may want: those of the links, or if
// that is nil the workspace's. It calls lookUp with the links of each page.
func (r *reader) addConversions(ctx context.Context, ids []link.ID, all []*accumulator, lookUp func(context.Context, []link.ID) (accumulatorsOf, error)) error {
	if all = slices.DeleteFunc(all, func(t *accumulator) bool { return t.results == nil }); len(all) == 0 {
		return nil
	}
	selection := conversionsFor(r.caller.Workspace, ids, all)
	if count, err := r.ledger.Conversions.Count(ctx, selection, MaxConversions+1); count == 0 {
		return err
	} else if count > MaxConversions {
		return errTooManyConversions
	}
	var page []*conversion.Conversion
	countPage := func() error {
		defer func() { page = page[:0] }()
		of, err := lookUp(ctx, sliceutil.Map(page, func(c *conversion.Conversion) link.ID { return c.Link }))
		if err != nil {
			return err
		}
		return r.countConversions(ctx, page, of, all)
	}
	err := r.ledger.Conversions.Each(ctx, selection, func(c *conversion.Conversion) error {
		if page = append(page, c); len(page) < conversionsAtOnce {
			return nil
		}
		return countPage()
	})
	if err != nil {
		return err
	}
	return countPage()
}

func conversionsFor(workspace auth.WorkspaceID, ids []link.ID, all []*accumulator) conversion.Selection {
	from, to := all[0].from, all[0].to
	for _, t := range all {
		if from, to = min(from, t.from), max(to, t.to); t.results.want.ABTest {
			to = max(to, t.to+conversion.Window.Milliseconds())
		}
	}
	return conversion.Selection{Workspace: workspace, Links: ids, From: time.UnixMilli(from), To: time.UnixMilli(to)}
}

func (r *reader) countConversions(ctx context.Context, page []*conversion.Conversion, of accumulatorsOf, all []*accumulator) error {
	var from click.Click
	for _, c := range page {
		if err := c.LoadClick(&r.clicks, &from); err != nil {
			return err
		}
		for _, t := range of(c.Link) {
			t.addConversion(*c, &from)
		}
	}
	for _, t := range all {
		if err := r.memory.track(ctx, t); err != nil {
			return err
		}
	}
	return nil
}
