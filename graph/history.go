package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/service"
	"hopline/internal/link/store"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r queryResolver) LinkHistory(ctx context.Context, linkID string, first int, after *string) (*generated.LinkVersionConnection, error) {
	page, err := r.opts.Links.History(ctx, auth.From(ctx), link.ParseID(linkID), pageRequest(first, after))
	if err != nil {
		return nil, unlessMissing(err)
	}
	versions := paging.Map(page, versionNode)
	for i, node := range r.linkList(sliceutil.Map(page.Items, func(v store.Version) *link.Link { return v.Link })) {
		versions.Items[i].Link = node
	}
	return connect[generated.LinkVersionConnection](versions, after, same), nil
}

func (r mutationResolver) RestoreLink(ctx context.Context, id string, revision int, password *string, liftRestrictions bool, expectedRevision *int) (*generated.LinkPayload, error) {
	opts := service.RestoreOptions{Password: password, LiftRestrictions: liftRestrictions, ExpectedRevision: revisionOf(expectedRevision)}
	restored, err := r.opts.Links.Restore(ctx, auth.From(ctx), link.ParseID(id), int64(revision), opts)
	return r.linkPayload(ctx, restored, err)
}

func versionNode(v store.Version) generated.LinkVersion {
	return generated.LinkVersion{
		Revision:  int(v.Revision),
		Kinds:     sliceutil.Map(v.Kinds, func(kind link.EventKind) generated.LinkEventKind { return generated.LinkEventKind(kind) }),
		At:        v.At,
		ActorID:   ptr.OrNil(v.By.ID),
		ActorName: ptr.OrNil(v.By.Name),
		Fields:    v.Fields,
	}
}
