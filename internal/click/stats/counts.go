package stats

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
)

// Count is the clicks of all time.
type Count struct{ People, Bots int64 }

// CountLinks returns the count of each link, in order. Its people include the link's imported total, as in a list of links.
func (a *Analytics) CountLinks(ctx context.Context, caller auth.Caller, links []*link.Link) ([]Count, error) {
	streams := make([]ledger.Stream, len(links))
	for i, l := range links {
		streams[i] = ledger.OfLink(l.ID)
	}
	counts, err := a.count(ctx, caller, streams)
	for i := range counts {
		counts[i].People += links[i].ImportedClicks
	}
	return counts, err
}

// CountWorkspace returns the count of all the caller's links, deleted ones too. It has no imported totals.
func (a *Analytics) CountWorkspace(ctx context.Context, caller auth.Caller) (Count, error) {
	counts, err := a.count(ctx, caller, []ledger.Stream{ledger.OfWorkspace(caller.Workspace)})
	if err != nil {
		return Count{}, err
	}
	return counts[0], nil
}

func (a *Analytics) count(ctx context.Context, caller auth.Caller, streams []ledger.Stream) ([]Count, error) {
	if err := caller.Require(auth.ReadStats); err != nil {
		return nil, err
	}
	heads, err := a.ledger.HeadsWithoutTails(ctx, streams)
	if err != nil {
		return nil, err
	}
	counts := make([]Count, len(streams))
	for i, stream := range streams {
		if head := heads[stream]; visible(head, caller) {
			counts[i] = Count{head.Clicks().People, head.Clicks().Bots}
		}
	}
	return counts, nil
}
