package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// eraseStep is how many pieces one call deletes.
const eraseStep = 50

// sweep deletes the imports whose time is up, and uploads that were abandoned.
func (t *Transfers) sweep(ctx context.Context) error {
	for {
		// Hiding it first keeps anyone from starting a file that is half gone.
		s, err := t.change(ctx, bson.M{"expiresAt": bson.M{"$lte": t.now()}, "status": bson.M{"$nin": active}},
			bson.M{"$set": bson.M{"status": hidden}})
		if errors.Is(err, mongo.ErrNoDocuments) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := t.erase(ctx, s); err != nil {
			return err
		}
	}
}

// erase deletes the record last, so that the sweep can finish what was interrupted.
func (t *Transfers) erase(ctx context.Context, s *stored) error {
	var ids []string
	for offset := int64(0); offset < s.Size; offset += pieceSize {
		ids = append(ids, pieceID(s.ID, offset))
	}
	for some := range slices.Chunk(ids, eraseStep) {
		if err := remove(ctx, t.pieces, bson.M{"_id": bson.M{"$in": some}}); err != nil {
			return err
		}
	}
	if err := remove(ctx, t.reports, bson.M{"import": s.ID}); err != nil {
		return err
	}
	return remove(ctx, t.imports, bson.M{"_id": s.ID})
}

func remove(ctx context.Context, from *mongo.Collection, filter bson.M) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := from.DeleteMany(ctx, filter); err != nil {
		return fmt.Errorf("delete from %s: %w", from.Name(), err)
	}
	return nil
}
