package domain

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

const (
	// domainsName shards on hashed _id. Lists ask each shard's index.
	domainsName = "domains"
	// versionsName holds one counter, and is never sharded.
	versionsName = "domainVersions"
	counterID    = "hosts"
)

// Schema holds the domains, and the counter of their changes.
var Schema = mongodb.Schema{Name: "domain", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: versionsName},
		mongodb.Collection{Name: domainsName, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("workspace", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("-createdAt", "-_id")},
			{Keys: mongodb.Keys("host", "state")},
			{Keys: mongodb.Keys("version"), Options: options.Index().SetSparse(true)},
			{Keys: mongodb.Keys("checkAt"), Options: options.Index().SetSparse(true)},
		}},
	),
}, ShardKeys: mongodb.ByID(domainsName)}

// document is a stored domain.
type document struct {
	Domain `bson:",inline"`

	// Version is the counter's value at the last change that servers must see. A claim that was
	// never verified has none.
	Version int64 `bson:"version,omitempty"`
}

type counter struct {
	Version int64 `bson:"version"`
}

// change runs write in a transaction that raises the counter. Changes therefore happen one at a
// time, which keeps a host to one owner, and a server that has seen a version has missed none before it.
func (s *Store) change(ctx context.Context, write func(ctx context.Context, version int64) error) error {
	// The counter is created outside the transaction, so that the first two changes do not race to insert it.
	_, err := s.versions.UpdateByID(ctx, counterID, bson.M{"$setOnInsert": counter{}}, options.UpdateOne().SetUpsert(true))
	if err != nil {
		return fmt.Errorf("start the domains' version: %w", err)
	}
	err = mongodb.Transact(ctx, s.domains.Database(), func(ctx context.Context) error {
		next, err := mongodb.Upsert[counter](ctx, s.versions, counterID, bson.M{"$inc": counter{1}})
		if err != nil {
			return err
		}
		return write(ctx, next.Version)
	})
	if err != nil {
		return fmt.Errorf("change a domain: %w", err)
	}
	// This server shows its own change at once. If it cannot, its next poll does.
	_ = s.Refresh(ctx)
	return nil
}
