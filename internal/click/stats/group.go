package stats

import (
	"context"
	"slices"

	"hopline/internal/auth"
	"hopline/internal/link"
)

// Group reports on the given links together, each once. Another workspace's link adds nothing.
func (a *Analytics) Group(ctx context.Context, caller auth.Caller, ids []link.ID, q Query) (*Report, error) {
	t, err := a.accumulatorFor(caller, q)
	if err != nil {
		return nil, err
	}
	t.manyStreams = len(ids) > 1
	if ids = slices.Compact(slices.Sorted(slices.Values(ids))); len(ids) > a.tagLimit {
		return nil, a.tooManyLinks("The group has", "Ask about fewer.")
	}
	r, err := a.newReader(ctx, caller)
	if err != nil {
		return nil, err
	}
	if err := r.readLinks(ctx, ids, t); err != nil {
		return nil, err
	}
	return r.report(t)
}

// readLinks adds the clicks and conversions of some links to one accumulator.
func (r *reader) readLinks(ctx context.Context, ids []link.ID, t *accumulator) error {
	if err := r.read(ctx, t.streamQueries(ids)); err != nil || t.results == nil {
		return err
	}
	byLink, one := make(map[link.ID][]*accumulator, len(ids)), []*accumulator{t}
	for _, id := range ids {
		byLink[id] = one
	}
	return r.addConversionsByLink(ctx, byLink)
}
