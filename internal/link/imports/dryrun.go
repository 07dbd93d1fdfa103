package imports

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// dryRunLink is a link or pointer that a dry run would have made. With these in MongoDB, a dry run
// sees a code that its own file repeats, in flat memory and across a restart.
type dryRunLink struct {
	ID        string          `bson:"_id"`
	Link      *store.Document `bson:"link"`
	ExpiresAt time.Time       `bson:"expiresAt"`
}

func dryRunID(run int64, key link.ID) string { return strconv.FormatInt(run, 36) + " " + string(key) }

func (im *Importer) dryRunLinks(docs []*store.Document) []dryRunLink {
	expiry := im.store.Now().Add(24 * time.Hour)
	links := make([]dryRunLink, len(docs))
	for i, d := range docs {
		d.Facets, d.Words, d.Hosts = nil, nil, nil
		links[i] = dryRunLink{dryRunID(im.opts.Run, d.ID), d, expiry}
	}
	return links
}

func (r *attempt) readDryRun(ctx context.Context, keys []link.ID) error {
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = dryRunID(r.opts.Run, key)
	}
	return mongodb.EachWithRaw(ctx, r.store.DryRuns, bson.M{"_id": bson.M{"$in": ids}}, func(one *dryRunLink, raw bson.Raw) error {
		one.Link.Size = len(raw)
		return r.keep(ctx, one.Link)
	})
}

// ForgetDryRun deletes what a dry run of an import has stored. A real run has stored nothing of the kind.
func ForgetDryRun(ctx context.Context, s *store.Store, run int64) error {
	if _, err := s.DryRuns.DeleteMany(ctx, bson.M{"_id": bson.Regex{Pattern: "^" + dryRunID(run, "")}}); err != nil {
		return fmt.Errorf("delete a dry run's links: %w", err)
	}
	return nil
}
