package stats

import (
	"context"
	"fmt"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/fault"
)

// TagLimit is how many links a query may read one by one, which takes about a second.
// A larger tag is read from its workspace's clicks.
const TagLimit = 50_000

// TagOrWorkspace is [Analytics.Tag], or [Analytics.Workspace] if the tag is empty.
func (a *Analytics) TagOrWorkspace(ctx context.Context, caller auth.Caller, tag string, q Query) (*Report, error) {
	if tag == "" {
		return a.Workspace(ctx, caller, q)
	}
	return a.Tag(ctx, caller, tag, q)
}

// Tag reports on the caller's links that now carry the tag.
func (a *Analytics) Tag(ctx context.Context, caller auth.Caller, tag string, q Query) (*Report, error) {
	t, err := a.accumulatorFor(caller, q)
	if err != nil {
		return nil, err
	}
	t.manyStreams = true
	r, err := a.newReader(ctx, caller)
	if err != nil {
		return nil, err
	}
	ids, err := a.links.Tagged(ctx, caller.Workspace, tag, a.tagLimit+1)
	if err != nil {
		return nil, err
	}
	if len(ids) <= a.tagLimit {
		err = r.readLinks(ctx, ids, t)
	} else {
		err = a.inSnapshot(ctx, r, func(ctx context.Context, workspace *ledger.Head) error {
			return a.largeTag(ctx, r, workspace, tag, t, q.Want.ClickedLinks)
		})
	}
	if err != nil {
		return nil, err
	}
	return r.report(t)
}

func (a *Analytics) largeTag(ctx context.Context, r *reader, workspace *ledger.Head, tag string, t *accumulator, wantFirsts bool) error {
	s, err := a.newLinkScan(ctx, r, workspace, tag, t)
	if err != nil {
		return err
	}
	old, found, err := a.expired(ctx, s.scope, workspace, t)
	if err != nil {
		return err
	}
	if found {
		if !t.totalsOnly() {
			return pastRetention(workspace, fmt.Sprintf("a tag on more than %d links", a.tagLimit), "only the numbers of clicks, bot clicks and clicked links")
		}
		if err := a.addCopies(ctx, r, old, t, &s.counted); err != nil {
			return err
		}
		// Those links are counted for the whole range, so the scan leaves them out.
		horizon := time.UnixMilli(s.from)
		if err := s.list(ctx, r, &s.counted, s.scope.Overlapping(horizon.Truncate(time.Minute), horizon)); err != nil {
			return err
		}
	}
	if err := a.scan(ctx, r, s, t, wantFirsts); err != nil {
		return err
	}
	return r.addConversions(ctx, nil, []*accumulator{t}, func(ctx context.Context, ids []link.ID) (accumulatorsOf, error) {
		tagged := map[link.ID][]*accumulator{}
		err := a.links.EachIn(ctx, s.scope.Among(ids), 0, func(id link.ID) error {
			tagged[id] = []*accumulator{t}
			return nil
		})
		return func(id link.ID) []*accumulator { return tagged[id] }, err
	})
}

// addCopies sums the copies of the totals in the links' documents, in one pass over an index.
// Only the links with clicks both inside and outside the range are read one by one, and added to read.
func (a *Analytics) addCopies(ctx context.Context, r *reader, links totals.Set, t *accumulator, read *linkSet) error {
	if err := r.limitAsOfToLinkTotals(ctx); err != nil {
		return err
	}
	from, to := time.UnixMilli(t.from), time.UnixMilli(t.to)
	sums, err := a.links.Sum(ctx, links, from, to)
	if err != nil {
		return err
	}
	if sums.Straddling > int64(a.tagLimit) {
		return a.tooManyLinks("The range cuts through the clicks of", "Widen it to take in all their clicks.")
	}
	if sums.Straddling > 0 {
		straddling, err := a.links.Straddling(ctx, links, from, to, a.tagLimit)
		if err != nil {
			return err
		}
		for _, id := range straddling {
			read.add(id)
		}
		if err := r.read(ctx, t.streamQueries(straddling)); err != nil {
			return err
		}
	}
	t.addSlot(t.from, ledger.Slot{People: sums.People, Bots: sums.Bots})
	t.clickedLinks = sums.ClickedLinks
	return nil
}

// limitAsOfToLinkTotals moves asOf back to the time up to which the links' copies of their totals are complete.
func (r *reader) limitAsOfToLinkTotals(ctx context.Context) error {
	through, behind, err := r.ledger.CopiedThrough(ctx)
	if behind && through.Before(r.asOf) {
		r.asOf = through
	}
	return err
}

func (t *accumulator) streamQueries(ids []link.ID) []*streamQuery {
	streamQueries := make([]*streamQuery, len(ids))
	for i, id := range ids {
		streamQueries[i] = &streamQuery{stream: ledger.OfLink(id), accumulator: t}
	}
	return streamQueries
}

func (a *Analytics) tooManyLinks(subject, advice string) error {
	return fault.New(fault.TooComplex, "%s more than %d links. %s", subject, a.tagLimit, advice)
}
