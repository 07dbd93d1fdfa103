package service

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

var errSharedExternalID = fault.New(fault.Conflict,
	"Several links have this external id, so it is not clear which to change. List them by it, and delete or change all but one.").On("externalId")

// findByExternalID gives each wish the live link that has its external id, and refuses it if there are several.
// One id may have a million links, so it reads a page, and asks again without the ids that it has refused.
func (s *Service) findByExternalID(ctx context.Context, workspace auth.WorkspaceID, wishes []*wish) error {
	const spare = 100
	wanted := make(map[string]*wish, len(wishes))
	for _, w := range wishes {
		wanted[w.ExternalID] = w
	}
	for len(wanted) > 0 {
		facets := make([]string, 0, len(wanted))
		for id := range wanted {
			facets = append(facets, store.ExternalFacet(id))
		}
		limit, read := len(wanted)+spare, 0
		opts := options.Find().SetHint(store.ByAge).SetLimit(int64(limit)).SetProjection(store.WithoutIndexFields)
		err := store.EachDocument(ctx, s.store.Durable, bson.M{"workspace": workspace, "facets": bson.M{"$in": facets}}, opts, func(d *store.Document) error {
			read++
			switch w := wanted[d.Settings.ExternalID]; {
			case w == nil:
			case w.existing == nil:
				w.existing = d
				return admission.UseMemoryForStored(ctx, d.Size)
			case w.existing.ID != d.ID:
				w.result.Err = errSharedExternalID
				delete(wanted, w.ExternalID)
			}
			return nil
		})
		if err != nil || read < limit {
			return err
		}
	}
	return nil
}
