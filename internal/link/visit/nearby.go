package visit

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Nearby reads links from the nearest member of a replica set, which may be behind the primary.
type Nearby struct {
	links *mongo.Collection
}

// NewNearby does no I/O.
func NewNearby(db *mongo.Database) *Nearby {
	return &Nearby{links: db.Collection(store.LinksName, options.Collection().SetReadPreference(readpref.Nearest()).SetReadConcern(readconcern.Local()))}
}

// Present returns a moment that follows every change that this process has made or read.
func (n *Nearby) Present(ctx context.Context) (mongodb.ClusterTime, error) {
	return mongodb.CurrentTime(ctx, n.links.Database())
}

// Targets is [Store.Targets] as of the moment or later. It waits for a member that is further behind.
func (n *Nearby) Targets(ctx context.Context, notBefore mongodb.ClusterTime, keys []link.ID) (targets map[link.ID]link.Target, err error) {
	err = mongodb.NotBefore(ctx, n.links.Database(), notBefore, func(ctx context.Context) error {
		targets, err = readTargets(ctx, n.links, keys)
		return err
	})
	return targets, err
}
