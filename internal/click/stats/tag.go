package stats

import (
	"context"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/fault"
)

// TagLimit is how many links a query may read one by one, which takes about 2 seconds.
// A larger tag still answers for clicks, bot clicks and clicked links.
const TagLimit = 50_000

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
	if len(ids) > a.tagLimit {
		return a.largeTag(ctx, r, tag, t)
	}
	if err := r.read(ctx, t.streamQueries(ids)); err != nil {
		return nil, err
	}
	return t.report(r.asOf)
}

// largeTag sums the copies of the totals in the links' documents, in one pass over an index.
// Only the links with clicks both inside and outside the range are read one by one.
func (a *Analytics) largeTag(ctx context.Context, r *reader, tag string, t *accumulator) (*Report, error) {
	if !t.totalsOnly() {
		return nil, a.tooManyLinks("The tag is on", "Ask only for the numbers of clicks, bot clicks and clicked links, without a filter, or for the whole workspace.")
	}
	if err := r.limitAsOfToLinkTotals(ctx); err != nil {
		return nil, err
	}
	err := a.ledger.Snapshot(ctx, func(ctx context.Context) error {
		sums, err := a.sumTag(ctx, r.caller.Workspace, tag, t)
		if err != nil {
			return err
		}
		if sums.Straddling > int64(a.tagLimit) {
			return a.tooManyLinks("The range cuts through the clicks of", "Widen it to take in all their clicks.")
		}
		if sums.Straddling > 0 {
			straddling, err := a.links.TaggedStraddling(ctx, r.caller.Workspace, tag, time.UnixMilli(t.from), time.UnixMilli(t.to), a.tagLimit)
			if err != nil {
				return err
			}
			if err := r.read(ctx, t.streamQueries(straddling)); err != nil {
				return err
			}
		}
		t.addSlot(t.from, ledger.Slot{People: sums.People, Bots: sums.Bots})
		t.clickedLinks = sums.ClickedLinks
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.report(r.asOf)
}

func (a *Analytics) sumTag(ctx context.Context, workspace auth.WorkspaceID, tag string, t *accumulator) (totals.TagClicks, error) {
	stream := ledger.OfWorkspace(workspace)
	heads, err := a.ledger.HeadsWithoutTails(ctx, []ledger.Stream{stream})
	if err != nil {
		return totals.TagClicks{}, err
	}
	// A range that ends in the future also covers any click that is folded meanwhile.
	if head := heads[stream]; head != nil && t.covers(head.Earliest) && t.covers(head.Latest) && t.to > a.now().UnixMilli() {
		return a.links.AllTagClicks(ctx, workspace, tag)
	}
	return a.links.TagClicks(ctx, workspace, tag, time.UnixMilli(t.from), time.UnixMilli(t.to))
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
