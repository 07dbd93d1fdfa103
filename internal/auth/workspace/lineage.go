package workspace

import (
	"context"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/mongodb"
)

// maxAncestors bounds a key's document. In a longer chain of keys, a key depends on the first so many.
const maxAncestors = 10

// lineage returns the ancestors of a key that k makes. k is nil if no key makes it.
func (k *Key) lineage() []string {
	if k == nil {
		return nil
	}
	all := slices.Concat(k.Ancestors, []string{k.ID})
	return all[:min(len(all), maxAncestors)]
}

// settleDescendants revokes the keys that stem from a revoked key, since a thief may have made them.
// If a program is rotating its own key, they stay and no longer depend on it.
// It is apart from the revocation, which must not fail however many keys there are.
func (a *Accounts) settleDescendants(ctx context.Context, caller auth.Caller, revoked Key, rotating bool) error {
	filter := bson.M{"workspace": revoked.Workspace, "maker": revoked.Maker, "ancestors": revoked.ID, "revokedAt": nil}
	update := bson.M{"$set": bson.M{"revokedAt": a.now()}}
	if rotating {
		update = bson.M{"$pull": bson.M{"ancestors": revoked.ID}}
	}
	var descendants []Key
	err := a.inWorkspace(ctx, revoked.Workspace, func(ctx context.Context, _ Workspace) (err error) {
		if descendants, err = mongodb.FindAll[Key](ctx, a.keys, filter); err != nil {
			return err
		}
		_, err = a.keys.UpdateMany(ctx, filter, update)
		return failure(a.keys, err)
	})
	if err == nil && !rotating {
		for _, key := range descendants {
			a.record(ctx, caller, "key.revoked", key.ID, map[string]string{"name": key.Name, "revokedWith": revoked.Name})
		}
	}
	return err
}

// findAncestors is the migration that takes from the audit log which key made which. A key whose
// maker is already revoked gets no ancestors, and goes on working.
func findAncestors(ctx context.Context, db *mongo.Database) error {
	stored := db.Collection(keys)
	byKeys := bson.M{"action": "key.created", "actor": bson.M{"$regex": "^" + keyCaller}}
	return mongodb.Each(ctx, db.Collection("audit"), byKeys, func(made *audit.Entry) error {
		parent, err := mongodb.FindOne[*Key](ctx, stored, bson.M{"_id": strings.TrimPrefix(made.Actor, keyCaller), "revokedAt": nil}, nil)
		if parent != nil {
			_, err = stored.UpdateByID(ctx, made.Target, bson.M{"$set": bson.M{"ancestors": parent.lineage()}})
		}
		return err
	}, options.Find().SetSort(mongodb.Keys("createdAt", "_id")))
}
