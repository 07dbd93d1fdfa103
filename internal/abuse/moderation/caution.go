package moderation

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
	"hopline/internal/link/screening"
)

// reconcileCautions shows the warning page for the links that should have it, and removes it from the others.
// Each case records whether its link shows the page, so this repairs a crash, a race and a changed setting alike.
func (svc *Service) reconcileCautions(ctx context.Context) error {
	reconcile := func(on bool, states ...string) error {
		return svc.eachPage(ctx, bson.M{"state": bson.M{"$in": states}, "cautioned": !on}, func(ids []link.ID) error {
			return svc.setCaution(ctx, ids, on)
		})
	}
	return errors.Join(reconcile(false, dismissed, takenDown, restored), reconcile(svc.options.Caution, waiting))
}

// trySetCaution changes the links' warning pages at once. If it fails, [Service.reconcileCautions] does so later.
func (svc *Service) trySetCaution(ctx context.Context, ids []link.ID, on bool) {
	err := svc.eachPage(ctx, bson.M{"_id": bson.M{"$in": ids}, "cautioned": !on}, func(ids []link.ID) error {
		return svc.setCaution(ctx, ids, on)
	})
	if err != nil {
		svc.options.Logger.Warn("a caution page is left for the worker to change", "error", err)
	}
}

func (svc *Service) setCaution(ctx context.Context, ids []link.ID, on bool) error {
	for _, id := range ids {
		if _, err := svc.options.Links.SetCaution(ctx, screening.Selection{ID: id}, on); err != nil {
			return err
		}
	}
	return svc.setAll(ctx, ids, bson.M{"cautioned": on})
}
