package stats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/fault"
)

// MaxTop is the longest list of top links.
const MaxTop = 100

// Top lists the links with the most clicks by people in a range.
type Top struct {
	// AsOf is as in [Report].
	AsOf  time.Time
	Links []TopLink
}

// TopLink is a link and its clicks in the range.
type TopLink struct {
	Link   *link.Link
	Clicks int64
}

// TopLinks returns the caller's links with the most clicks that match q. A tag that is not empty
// limits it to the links with that tag. It ignores q.Want.
//
// No link has more clicks in a range than its total. So TopLinks counts links in the order of their
// totals, and stops at the first whose total is too low for the list.
func (a *Analytics) TopLinks(ctx context.Context, caller auth.Caller, tag string, q Query, first int) (*Top, error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return nil, err
	}
	if first < 1 || first > MaxTop {
		return nil, fault.New(fault.BadRequest, "Ask for 1 to %d top links, not %d.", MaxTop, first).On("first")
	}
	q.Want = Want{}
	template, err := a.accumulatorFor(caller, q)
	if err != nil {
		return nil, err
	}
	r, err := a.newReader(ctx, caller)
	if err == nil {
		err = r.limitAsOfToLinkTotals(ctx)
	}
	if err != nil {
		return nil, err
	}

	board := leaderboard{reader: r, template: template, size: first, seen: map[link.ID]bool{}}
	for next, err := range a.links.Ranking(ctx, caller.Workspace, tag, time.UnixMilli(template.from), time.UnixMilli(template.to)) {
		if err != nil {
			return nil, err
		}
		if !board.couldRank(next) {
			break
		}
		if len(board.seen) == a.tagLimit {
			return nil, a.tooManyLinks("Finding the top links would mean counting", "Widen the range, drop the filter, or name a tag.")
		}
		if err := board.enter(ctx, next.ID); err != nil {
			return nil, err
		}
	}
	if err := board.count(ctx); err != nil {
		return nil, err
	}
	return a.describeTop(ctx, r, board.best)
}

func (a *Analytics) describeTop(ctx context.Context, r *reader, best []totals.Ranked) (*Top, error) {
	ids := make([]link.ID, len(best))
	for i, place := range best {
		ids[i] = place.ID
	}
	links, err := a.links.FindLiveLinks(ctx, r.caller.Workspace, ids)
	if err != nil {
		return nil, err
	}
	top := &Top{AsOf: r.asOf}
	for _, place := range best {
		if live := links[place.ID]; live != nil {
			top.Links = append(top.Links, TopLink{Link: live, Clicks: place.People})
		}
	}
	return top, nil
}

// leaderboard keeps the links with the most clicks among those entered. It counts them in growing groups.
type leaderboard struct {
	reader   *reader
	template *accumulator
	size     int

	seen    map[link.ID]bool
	waiting []link.ID
	best    []totals.Ranked
}

func byRank(a, b totals.Ranked) int {
	return cmp.Or(cmp.Compare(b.People, a.People), cmp.Compare(a.ID, b.ID))
}

func (b *leaderboard) couldRank(atMost totals.Ranked) bool {
	return len(b.best) < b.size || byRank(atMost, b.best[len(b.best)-1]) < 0
}

func (b *leaderboard) enter(ctx context.Context, id link.ID) error {
	// A link whose status changes during the ranking can come up twice.
	if !b.seen[id] {
		b.seen[id], b.waiting = true, append(b.waiting, id)
	}
	if len(b.waiting) < min(max(b.size, len(b.seen)/2), 250) {
		return nil
	}
	return b.count(ctx)
}

func (b *leaderboard) count(ctx context.Context) error {
	accumulators, streamQueries := make([]*accumulator, len(b.waiting)), make([]*streamQuery, len(b.waiting))
	for i, id := range b.waiting {
		accumulators[i] = newAccumulator(b.template.from, b.template.to, b.template.conditions, false)
		streamQueries[i] = &streamQuery{stream: ledger.OfLink(id), accumulator: accumulators[i]}
	}
	if err := b.reader.read(ctx, streamQueries); err != nil {
		return err
	}
	for i, t := range accumulators {
		report, err := t.report(b.reader.asOf)
		if err != nil {
			return err
		}
		if report.Clicks > 0 {
			b.best = append(b.best, totals.Ranked{ID: b.waiting[i], People: report.Clicks})
		}
	}
	slices.SortFunc(b.best, byRank)
	b.best, b.waiting = b.best[:min(len(b.best), b.size)], nil
	return nil
}
