package store

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// editBytes is how much of a link's settings one edit pays for.
const editBytes = 4 << 10

// cost returns how many edits a change to settings of that size counts as. It is never more than the whole quota.
func (w *rewriter) cost(size int) int {
	return min((size+editBytes-1)/editBytes, w.Caller.Quota.EditsPerHour)
}

// admit refuses a charged change before its links are read. It asks for room on the disk and, for links
// that would all be held, pays ahead for their campaigns, which MongoDB measures without sending them.
func (w *rewriter) admit(ctx context.Context, ids []link.ID) error {
	if !w.Charged || len(ids) == 0 {
		return nil
	}
	if err := w.DiskRoom(w.Bulk || len(ids) > 1); err != nil || w.Hold == nil || len(ids) == 1 || w.Caller.Quota.EditsPerHour == 0 {
		return err
	}
	ctx, cancel := w.withTimeout(ctx)
	defer cancel()
	filter, size, due := w.filter(ids), bson.M{"$bsonSize": "$campaign"}, 0
	filter["$expr"] = bson.M{"$gt": bson.A{size, editBytes}}
	err := mongodb.Each(ctx, w.Collection, filter, func(campaign *struct{ Size int }) error {
		due += w.cost(campaign.Size)
		return nil
	}, options.Find().SetHint(ByID).SetProjection(bson.M{"size": size}))
	if err != nil {
		return err
	}
	return w.edits.Reserve(ctx, due)
}

// pay covers the edits and the new codes of the changed links.
func (w *rewriter) pay(ctx context.Context, changed []pendingWrite) error {
	var edits, codes int
	for _, r := range changed {
		edits, codes = edits+w.cost(r.size), codes+len(r.newCodes())
	}
	if err := w.edits.Reserve(ctx, edits); err != nil {
		return err
	}
	return w.codes.Reserve(ctx, codes)
}
