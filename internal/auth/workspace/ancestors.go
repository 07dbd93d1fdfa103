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
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// maxAncestors bounds the size of a key's document. In a longer chain, a key records only its
// oldest ancestors.
const maxAncestors = 10

// childAncestors returns the ancestors of a key that k creates. k is nil if the creator is not a key.
func (k *Key) childAncestors() []string {
	if k == nil {
		return nil
	}
	all := slices.Concat(k.Ancestors, []string{k.ID})
	return all[:min(len(all), maxAncestors)]
}

// revokeDescendants revokes the keys that were created through a revoked key, since a thief may have
// created them. If a program is rotating its own key, they stay valid and only lose that ancestor. This
// has its own transaction, because revoking the key itself must not fail however many descendants it has.
func (s *Service) revokeDescendants(ctx context.Context, caller auth.Caller, revoked Key, rotating bool) error {
	filter := bson.M{"workspace": revoked.Workspace, "maker": revoked.Maker, "ancestors": revoked.ID, "revokedAt": nil}
	update := bson.M{"$set": bson.M{"revokedAt": s.now()}}
	if rotating {
		update = bson.M{"$pull": bson.M{"ancestors": revoked.ID}}
	}
	var descendants []Key
	err := s.inWorkspace(ctx, revoked.Workspace, func(ctx context.Context, _ Workspace) (err error) {
		if descendants, err = mongodb.FindAll[Key](ctx, s.keys, filter); err != nil {
			return err
		}
		_, err = s.keys.UpdateMany(ctx, filter, update)
		return fault.Wrap(err, "use %s", s.keys.Name())
	})
	if err == nil && !rotating {
		for _, key := range descendants {
			s.record(ctx, caller, "key.revoked", key.ID, map[string]string{"name": key.Name, "revokedWith": revoked.Name})
		}
	}
	return err
}

// migrateAncestors is the migration that takes from the audit log which key made which. A key whose
// maker is already revoked gets no ancestors, and goes on working.
func migrateAncestors(ctx context.Context, db *mongo.Database) error {
	stored := db.Collection(keys)
	byKeys := bson.M{"action": "key.created", "actor": bson.M{"$regex": "^" + keyCaller}}
	return mongodb.Each(ctx, db.Collection("audit"), byKeys, func(made *audit.Entry) error {
		parent, err := mongodb.FindOne[*Key](ctx, stored, bson.M{"_id": strings.TrimPrefix(made.Actor, keyCaller), "revokedAt": nil}, nil)
		if parent != nil {
			_, err = stored.UpdateByID(ctx, made.Target, bson.M{"$set": bson.M{"ancestors": parent.childAncestors()}})
		}
		return err
	}, options.Find().SetSort(mongodb.Keys("createdAt", "_id")))
}
