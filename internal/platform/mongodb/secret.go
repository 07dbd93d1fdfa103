package mongodb

import (
	"context"
	"crypto/rand"
	"maps"

	"hopline/internal/platform/fault"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// Secret returns the installation's 32 random bytes of that name. The first process to ask
// makes them, so replicas agree with no set-up.
func Secret(ctx context.Context, db *mongo.Database, name string) ([]byte, error) {
	return SecretIn(ctx, db.Collection("secrets"), name, nil)
}

// SecretIn is [Secret] for a collection of the caller's, with further fields for a new document.
func SecretIn(ctx context.Context, secrets *mongo.Collection, name string, fields bson.M) ([]byte, error) {
	fresh := make([]byte, 32)
	rand.Read(fresh)
	insert := bson.M{"value": fresh}
	maps.Copy(insert, fields)
	secret, err := Upsert[struct {
		Value []byte `bson:"value"`
	}](ctx, secrets, name, bson.M{"$setOnInsert": insert})
	return secret.Value, fault.Wrap(err, "read the secret %s", name)
}
