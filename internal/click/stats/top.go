package stats

import (
	"context"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/fault"
)

const (
	// MaxTop is the longest list of top links.
	MaxTop = 100
	// clicksPerLink is how many of a workspace's clicks can be read in the time that one link's stream takes.
	clicksPerLink = 1000
)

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
	conversion.Tally
}

// ConversionRate is [conversion.Tally.Rate].
func (l TopLink) ConversionRate(name string) *float64 { return l.Rate(name, l.Clicks) }

// TopLinks returns the caller's links with the most clicks that match q. A tag that is not empty
// limits it to the links with that tag. Of q.Want it heeds only the conversions.
func (a *Analytics) TopLinks(ctx context.Context, caller auth.Caller, tag string, q Query, first int) (*Top, error) {
	return a.top(ctx, caller, q, first, func(r *reader, template *accumulator, best *ranking) error {
		return a.inSnapshot(ctx, r, func(ctx context.Context, workspace *ledger.Head) error {
			return a.rank(ctx, r, workspace, tag, template, best)
		})
	})
}

// TopAmong is [Analytics.TopLinks] for the given links.
func (a *Analytics) TopAmong(ctx context.Context, caller auth.Caller, ids []link.ID, q Query, first int) (*Top, error) {
	return a.top(ctx, caller, q, first, func(r *reader, template *accumulator, best *ranking) error {
		return (&linkWalk{reader: r, template: template, best: best, waiting: ids}).count(ctx)
	})
}

func (a *Analytics) top(ctx context.Context, caller auth.Caller, q Query, first int, rank func(*reader, *accumulator, *ranking) error) (*Top, error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return nil, err
	}
	if first < 1 || first > MaxTop {
		return nil, fault.New(fault.BadRequest, "Ask for 1 to %d top links, not %d.", MaxTop, first).On("first")
	}
	want := Want{Conversions: q.Want.Conversions, NoRevenue: q.Want.NoRevenue}
	q.Want = Want{}
	template, err := a.accumulatorFor(caller, q)
	if err != nil {
		return nil, err
	}
	r, err := a.newReader(ctx, caller)
	if err != nil {
		return nil, err
	}
	best := &ranking{size: first}
	if err := rank(r, template, best); err != nil {
		return nil, err
	}
	return a.describeTop(ctx, r, best.links, template, want)
}

// rank first counts the likeliest links one by one. When that has taken as long as reading every click in
// the range would, it does that instead.
func (a *Analytics) rank(ctx context.Context, r *reader, workspace *ledger.Head, tag string, t *accumulator, best *ranking) error {
	clicks, err := r.clicksOnDaysOf(ctx, workspace, t)
	if err != nil {
		return err
	}
	scope := totals.Scope{Workspace: r.caller.Workspace, Tag: tag}
	_, expired, err := a.expired(ctx, scope, workspace, t)
	if err != nil {
		return err
	}
	limit := min(int(clicks)/a.clicksPerLink, a.tagLimit)
	if t.filtered() && tag == "" {
		limit = 0 // The most clicked links hold most of the clicks, and a filter reads them all.
	}
	// Only its own stream has all of a link that has lost clicks. Such a link has a copy of its totals.
	limitOfCopies := limit
	if expired {
		limitOfCopies = a.tagLimit
	}

	walk := linkWalk{reader: r, template: t, best: best}
	done, err := walk.walk(ctx, a.links.Ranking(ctx, scope, time.UnixMilli(t.from), time.UnixMilli(t.to)), limitOfCopies, best.admits)
	if err == nil && !done && expired {
		return a.tooManyLinks("Finding the top links would mean counting", "Widen the range, drop the filter, or name a tag.")
	}
	if err == nil && done && best.admits(totals.Ranked{People: 1}) {
		done, err = walk.walk(ctx, a.links.ClickedOnce(ctx, scope), limit, func(totals.Ranked) bool { return true })
	}
	if err == nil && (done || expired) {
		err = r.limitAsOfToLinkTotals(ctx)
	}
	if err != nil || done {
		return err
	}

	s, err := a.newLinkScan(ctx, r, workspace, tag, t)
	if err != nil {
		return err
	}
	s.top = &linkCounter{best: best, clicks: map[linkHash]int64{}}
	if err := a.scan(ctx, r, s, t, false); err != nil {
		return err
	}
	return t.err
}

// describeTop adds the links themselves and their conversions to a ranking.
func (a *Analytics) describeTop(ctx context.Context, r *reader, best []totals.Ranked, template *accumulator, want Want) (*Top, error) {
	ids, byLink := make([]link.ID, len(best)), map[link.ID][]*accumulator{}
	for i, place := range best {
		t := newAccumulator(template.from, template.to, template.conditions, false)
		ids[i], byLink[place.ID], t.results = place.ID, []*accumulator{t}, newResults(want)
	}
	if err := r.addConversionsByLink(ctx, byLink); err != nil {
		return nil, err
	}
	links, err := a.links.FindLiveLinks(ctx, r.caller.Workspace, ids)
	if err != nil {
		return nil, err
	}
	top := &Top{AsOf: r.asOf}
	for _, place := range best {
		t := byLink[place.ID][0]
		if t.err != nil {
			return nil, t.err
		}
		if live := links[place.ID]; live != nil {
			top.Links = append(top.Links, TopLink{Link: live, Clicks: place.People, Tally: t.total.tally(0)})
		}
	}
	return top, nil
}
