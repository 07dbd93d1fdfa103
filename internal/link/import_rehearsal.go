package link

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/platform/mongodb"
)

// rehearsal is a link or pointer that a dry run would have made. With these in MongoDB, a dry run
// sees a code that its own file repeats, in flat memory and across a restart.
type rehearsal struct {
	ID        string    `bson:"_id"`
	Link      *document `bson:"link"`
	ExpiresAt time.Time `bson:"expiresAt"`
}

func rehearsalPrefix(run int64) string { return strconv.FormatInt(run, 36) + " " }

func (im *Importer) rehearsalID(key ID) string {
	return rehearsalPrefix(im.opts.Run) + string(key)
}

func (im *Importer) rehearse(docs []*document) []rehearsal {
	expiry := im.store.now().Add(24 * time.Hour)
	rehearsals := make([]rehearsal, len(docs))
	for i, d := range docs {
		d.Facets, d.Words, d.Hosts = nil, nil, nil
		rehearsals[i] = rehearsal{im.rehearsalID(d.ID), d, expiry}
	}
	return rehearsals
}

func (r *round) readRehearsed(ctx context.Context, keys []ID) error {
	if len(keys) == 0 {
		return nil
	}
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = r.rehearsalID(key)
	}
	return mongodb.EachWithRaw(ctx, r.store.rehearsals, bson.M{"_id": bson.M{"$in": ids}}, func(one *rehearsal, raw bson.Raw) error {
		one.Link.size = len(raw)
		return r.keep(ctx, one.Link)
	})
}

// ForgetDryRun deletes what a dry run of an import has stored. A real run has stored nothing of the kind.
func ForgetDryRun(ctx context.Context, s *Store, run int64) error {
	if _, err := s.rehearsals.DeleteMany(ctx, bson.M{"_id": bson.Regex{Pattern: "^" + rehearsalPrefix(run)}}); err != nil {
		return fmt.Errorf("delete a dry run's links: %w", err)
	}
	return nil
}
