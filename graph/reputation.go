package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/recheck"
	"hopline/internal/auth"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r queryResolver) ListEntries(ctx context.Context, kind generated.ListKind, first int, after *string) (*generated.ListEntryConnection, error) {
	page, err := r.lists.Entries(ctx, auth.From(ctx), fromEnum[blocklist.Kind](kind), pageRequest(first, after))
	return connect[generated.ListEntryConnection](page, after, listEntryNode), err
}

func (r queryResolver) ListSources(ctx context.Context) ([]generated.ListSource, error) {
	sources, err := r.lists.Sources(ctx, auth.From(ctx))
	return sliceutil.Map(sources, listSourceNode), err
}

func (r queryResolver) ProviderBudgets(ctx context.Context) ([]recheck.Budget, error) {
	return r.opts.Checker.Budgets(ctx, auth.From(ctx))
}

func (r mutationResolver) AddListEntry(ctx context.Context, kind generated.ListKind, entry string, note *string) (*generated.ListEntryPayload, error) {
	added, err := r.lists.Add(ctx, auth.From(ctx), fromEnum[blocklist.Kind](kind), entry, ptr.OrZero(note))
	node, problems, err := outcome(ctx, added, err, listEntryNode)
	return &generated.ListEntryPayload{Entry: node, UserErrors: problems}, err
}

func (r mutationResolver) RemoveListEntry(ctx context.Context, kind generated.ListKind, entry string) (*generated.DonePayload, error) {
	return done(ctx, r.lists.Remove(ctx, auth.From(ctx), fromEnum[blocklist.Kind](kind), entry))
}

func (r mutationResolver) RemoveListSource(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.lists.RemoveSource(ctx, auth.From(ctx), id))
}

func listEntryNode(e blocklist.Entry) generated.ListEntry {
	return generated.ListEntry{List: toEnum[generated.ListKind](e.Kind), Value: e.Value, Note: ptr.OrNil(e.Note), CreatedAt: e.CreatedAt}
}

func listSourceNode(s blocklist.Status) generated.ListSource {
	return generated.ListSource{
		ID:        s.ID,
		Name:      s.Name,
		Entries:   int64(s.Entries),
		CheckedAt: timeOrNull(s.CheckedAt),
		ChangedAt: timeOrNull(s.ChangedAt),
		Error:     ptr.OrNil(s.Error),

		SkippedLineCount: int64(s.Skipped.Count),
		SkippedLines:     s.Skipped.First,
	}
}
