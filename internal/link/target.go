package link

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

// targetFields are those that decodeTarget reads.
var targetFields = mongodb.Keys("link", "workspace", "codes", "url", "redirect", "startsAt", "expiresAt",
	"maxClicks", "usedUp", "disabled", "deleted", "revision", "blocks", "caution", "broken", "fallbackUrl", "fallbackWhenBroken", "campaign")

// Targets returns the link or tombstone behind each key, and leaves out the keys that lead nowhere.
// It takes one query, and a second if any key is a further code.
func (s *Store) Targets(ctx context.Context, keys []ID) (map[ID]Target, error) {
	return readTargets(ctx, s.links, keys)
}

func readTargets(ctx context.Context, links *mongo.Collection, keys []ID) (map[ID]Target, error) {
	targets := make(map[ID]Target, len(keys))
	var pointedAt []ID
	pointers := map[ID][]ID{}
	err := eachTarget(ctx, links, keys, func(d *document) {
		if d.PointsTo == "" {
			targets[d.ID] = d.visited()
			return
		}
		pointedAt = append(pointedAt, d.PointsTo)
		pointers[d.PointsTo] = append(pointers[d.PointsTo], d.ID)
	})
	if err == nil {
		err = eachTarget(ctx, links, pointedAt, func(d *document) {
			for _, key := range pointers[d.ID] {
				// A code that the link does not list is left from an unfinished edit. No change
				// to the link would name it, so a cache would serve it stale.
				if slices.Contains(d.Codes, key.Code()) {
					targets[key] = d.visited()
				}
			}
		})
	}
	if err != nil {
		return nil, fmt.Errorf("look up codes: %w", err)
	}
	return targets, nil
}

// eachTarget calls visit with a document that is valid only during the call.
func eachTarget(ctx context.Context, links *mongo.Collection, keys []ID, visit func(*document)) error {
	if len(keys) == 0 {
		return nil
	}
	// A batch with room to spare closes the cursor, which saves a round trip.
	cursor, err := links.Find(ctx, bson.M{"_id": bson.M{"$in": keys}},
		options.Find().SetProjection(targetFields).SetBatchSize(int32(len(keys)+1)))
	if err != nil {
		return err
	}
	defer cursor.Close(ctx)
	var d document
	for cursor.Next(ctx) {
		if err := d.decodeTarget(cursor.Current); err != nil {
			return err
		}
		visit(&d)
	}
	return cursor.Err()
}

// decodeTarget reads targetFields without reflection, since every cold redirect comes through here.
func (d *document) decodeTarget(raw bson.Raw) error {
	*d = document{}
	const lengthBytes = 4
	for rest := raw[lengthBytes : len(raw)-1]; len(rest) > 0; {
		element, after, ok := bsoncore.ReadElement(rest)
		if !ok {
			return errors.New("a stored link is not valid BSON")
		}
		rest = after
		switch value := element.Value(); string(element.KeyBytes()) {
		case "_id":
			d.ID = ID(value.StringValue())
		case "link":
			d.PointsTo = ID(value.StringValue())
		case "workspace":
			d.Workspace = auth.WorkspaceID(value.StringValue())
		case "codes":
			if err := bson.UnmarshalValue(bson.TypeArray, value.Data, &d.Codes); err != nil {
				return fmt.Errorf("read a link's codes: %w", err)
			}
		case "url":
			d.Settings.URL = value.StringValue()
		case "redirect":
			d.Settings.Redirect = int(value.AsInt64())
		case "startsAt":
			d.Settings.StartsAt = value.Time().UTC()
		case "expiresAt":
			d.Settings.ExpiresAt = value.Time().UTC()
		case "maxClicks":
			d.Settings.MaxClicks = int(value.AsInt64())
		case "usedUp":
			d.UsedUp = value.Boolean()
		case "disabled":
			d.Disabled = value.Boolean()
		case "blocks":
			if err := bson.UnmarshalValue(bson.TypeArray, value.Data, &d.Blocks); err != nil {
				return fmt.Errorf("read a link's blocks: %w", err)
			}
		case "caution":
			d.Caution = value.Boolean()
		case "broken":
			d.Broken = value.Boolean()
		case "fallbackUrl":
			d.Settings.FallbackURL = value.StringValue()
		case "fallbackWhenBroken":
			d.Settings.FallbackWhenBroken = value.Boolean()
		case "campaign":
			if err := bson.Unmarshal(value.Data, &d.Settings.Campaign); err != nil {
				return fmt.Errorf("read a link's campaign: %w", err)
			}
		case "deleted":
			d.Deleted = value.Boolean()
		case "revision":
			d.Revision = value.AsInt64()
		}
	}
	return nil
}
