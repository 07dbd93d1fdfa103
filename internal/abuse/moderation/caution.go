package moderation

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
)

// alignCautions gives the caution page to the links that should have it, and takes it from the rest.
// A case records what its link shows, so this mends a crash, a race and a change of the setting alike.
func (d *Desk) alignCautions(ctx context.Context) error {
	align := func(on bool, states ...string) error {
		return d.eachPage(ctx, bson.M{"state": bson.M{"$in": states}, "cautioned": !on}, func(ids []link.ID) error {
			return d.caution(ctx, ids, on)
		})
	}
	return errors.Join(align(false, dismissed, takenDown, restored), align(d.options.Caution, waiting))
}

// tryCaution spares the links the wait for [Desk.alignCautions], which makes up for a failure here.
func (d *Desk) tryCaution(ctx context.Context, ids []link.ID, on bool) {
	err := d.eachPage(ctx, bson.M{"_id": bson.M{"$in": ids}, "cautioned": !on}, func(ids []link.ID) error {
		return d.caution(ctx, ids, on)
	})
	if err != nil {
		d.options.Logger.Warn("a caution page is left for the worker to change", "error", err)
	}
}

func (d *Desk) caution(ctx context.Context, ids []link.ID, on bool) error {
	for _, id := range ids {
		if _, err := d.options.Links.SetCaution(ctx, link.Selection{ID: id}, on); err != nil {
			return err
		}
	}
	return d.setAll(ctx, ids, bson.M{"cautioned": on})
}
