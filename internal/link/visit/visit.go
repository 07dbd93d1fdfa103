// Package visit is what redirects need of MongoDB: the target behind a code, the list of changes that keeps
// caches fresh, and the spending of a capped link's clicks. A visitor is anonymous, so it authorises nothing.
package visit

import (
	"context"
	"fmt"
	"sync"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Visits is the store as redirects use it. A process needs only one, which tracks its refunds.
type Visits struct {
	*store.Store
	// refunds maps a link's ID to a channel that is closed when all its refunds so far have ended.
	refunds sync.Map
}

// New returns the visits of a store.
func New(links *store.Store) *Visits { return &Visits{Store: links} }

// Targets returns the link or tombstone behind each key, and leaves out the keys that lead nowhere.
// It takes one query, and a second if any key is a further code or another spelling.
func (v *Visits) Targets(ctx context.Context, keys []link.ID) (map[link.ID]link.Target, error) {
	return readTargets(ctx, v.Collection, keys)
}

// Visited is [Visits.Targets] for what a visit to each key would meet, also by another spelling or a forwarded path.
func (v *Visits) Visited(ctx context.Context, keys []link.ID) (map[link.ID]link.Target, error) {
	docs, err := v.FindVisited(ctx, keys, store.TargetFields)
	targets := make(map[link.ID]link.Target, len(docs))
	for key, d := range docs {
		targets[key] = d.TargetForVisit()
	}
	return targets, err
}

func readTargets(ctx context.Context, links *mongo.Collection, keys []link.ID) (map[link.ID]link.Target, error) {
	targets := make(map[link.ID]link.Target, len(keys))
	err := store.EachBehind(ctx, links, keys, store.TargetFields, func(key link.ID, code string, d *store.Document) {
		target := d.TargetForVisit()
		if _, anyCase := key.Stored(); anyCase {
			target.Code = code
		}
		targets[key] = target
	})
	if err != nil {
		return nil, fmt.Errorf("look up codes: %w", err)
	}
	return targets, nil
}

// Nearby reads links from the nearest member of a replica set, which may be behind the primary.
type Nearby struct {
	links *mongo.Collection
}

// NewNearby returns a reader of the database's links.
func NewNearby(db *mongo.Database) *Nearby {
	return &Nearby{links: db.Collection(store.LinksName, options.Collection().SetReadPreference(readpref.Nearest()).SetReadConcern(readconcern.Local()))}
}

// Present returns a moment that follows every change that this process has made or read.
func (n *Nearby) Present(ctx context.Context) (mongodb.ClusterTime, error) {
	return mongodb.CurrentTime(ctx, n.links.Database())
}

// Targets is [Visits.Targets] as of the moment or later. It waits for a member that is further behind.
func (n *Nearby) Targets(ctx context.Context, notBefore mongodb.ClusterTime, keys []link.ID) (targets map[link.ID]link.Target, err error) {
	err = mongodb.NotBefore(ctx, n.links.Database(), notBefore, func(ctx context.Context) error {
		targets, err = readTargets(ctx, n.links, keys)
		return err
	})
	return targets, err
}
