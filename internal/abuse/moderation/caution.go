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
		return svc.setCaution(ctx, bson.M{"state": bson.M{"$in": states}}, on)
	}
	return errors.Join(reconcile(false, dismissed, takenDown, restored), reconcile(svc.options.Caution, waiting))
}

// trySetCaution changes the links' warning pages at once. If it fails, [Service.reconcileCautions] does so later.
func (svc *Service) trySetCaution(ctx context.Context, ids []link.ID, on bool) {
	if err := svc.setCaution(ctx, bson.M{"_id": bson.M{"$in": ids}}, on); err != nil {
		svc.options.Logger.Warn("a caution page is left for the worker to change", "error", err)
	}
}

// setCaution turns the warning page on or off for the link of each matching case that has it the other way.
func (svc *Service) setCaution(ctx context.Context, cases bson.M, on bool) error {
	cases["cautioned"] = !on
	return svc.eachPage(ctx, cases, func(ids []link.ID) error {
		for _, id := range ids {
			if _, err := svc.options.Links.SetCaution(ctx, screening.Selection{ID: id}, on); err != nil {
				return err
			}
		}
		return svc.setAll(ctx, ids, bson.M{"cautioned": on})
	})
}
