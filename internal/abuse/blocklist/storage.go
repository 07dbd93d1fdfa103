package blocklist

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

const chunkBytes = 1 << 20

// errReplaced means that another process replaced or removed a version while this one was using it.
var errReplaced = errors.New("the list was replaced while it was read")

// Status is the state of a source.
type Status struct {
	ID string `bson:"_id"`
	// Name is a file's base name or a feed's host.
	Name    string `bson:"name"`
	Entries int    `bson:"entries"`
	// CheckedAt is the last good load, and ChangedAt the last with new content. Both may be zero.
	CheckedAt time.Time `bson:"checkedAt"`
	ChangedAt time.Time `bson:"changedAt"`
	// Error says why the latest load failed. It is empty after a good one.
	Error string `bson:"error"`
	// Skipped describes the lines that were skipped in the current version.
	Skipped Skipped `bson:"skipped"`
}

// sourceDoc is a source's MongoDB document. Setting its Version publishes the chunks of that version.
type sourceDoc struct {
	Status `bson:",inline"`

	Version    string `bson:"version"`
	Generation int    `bson:"generation"`
	// Lines counts the entries in the chunks, including duplicates.
	Lines int `bson:"lines"`
	// Digest is the parser's version and a hash of the raw content. A load is skipped if it is unchanged.
	Digest  string    `bson:"digest"`
	TriedAt time.Time `bson:"triedAt"`
	URLhaus bool      `bson:"urlhaus"`
}

// chunk holds part of a version's entries, one per line. Its ID is the version and a sequence number.
type chunk struct {
	ID   string `bson:"_id"`
	Text string `bson:"text"`
}

// nextVersion returns a version that is unique to this attempt and sorts after all of the source's earlier ones.
func (h *sourceDoc) nextVersion() string { return h.generationPrefix(h.Generation+1) + rand.Text() }

func (h *sourceDoc) generationPrefix(generation int) string {
	return fmt.Sprintf("%s/%010d/", h.ID, generation)
}

// idPrefix returns a filter for the documents whose _id begins with prefix.
func idPrefix(prefix string) bson.M {
	return bson.M{"_id": bson.M{"$gte": prefix, "$lt": prefix + "~"}}
}

// Sources returns the state of each source, by name.
func (l *Lists) Sources(ctx context.Context) ([]Status, error) {
	sourceDocs, err := l.sourceDocs(ctx)
	statuses := sliceutil.Map(sourceDocs, func(h sourceDoc) Status { return h.Status })
	return statuses, err
}

// Sample returns up to about n random entries, drawn evenly from the sources. An exact URL has no
// scheme. Entries on the admin's allow list are left out.
func (l *Lists) Sample(ctx context.Context, n int) ([]string, error) {
	sourceDocs, err := l.sourceDocs(ctx)
	if err != nil {
		return nil, err
	}
	var sample []string
	for _, h := range sourceDocs {
		wanted, left := int(math.Ceil(float64(n)/float64(len(sourceDocs)))), h.Lines
		err := l.eachEntry(ctx, &h, func(entry string) error {
			if mathrand.IntN(max(left, 1)) < wanted {
				wanted--
				host, _ := hostOf(entry)
				if _, kind := l.adminMatch(entry, host); kind != Allow {
					sample = append(sample, strings.Clone(entry))
				}
			}
			left--
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return sample, nil
}

func (l *Lists) sourceDocs(ctx context.Context) ([]sourceDoc, error) {
	sourceDocs, err := mongodb.FindAll[sourceDoc](ctx, l.sources, bson.M{"_id": bson.M{"$ne": AdminSource}},
		options.Find().SetSort(mongodb.Keys("name", "_id")))
	return sourceDocs, fault.Wrap(err, "read the block lists' sources")
}

// eachEntry calls visit for each entry of a source, and holds one chunk in memory at a time.
func (l *Lists) eachEntry(ctx context.Context, h *sourceDoc, visit func(entry string) error) error {
	if h.Lines == 0 {
		return nil
	}
	lines := 0
	err := mongodb.Each(ctx, l.chunks, idPrefix(h.Version), func(c *chunk) error {
		for entry := range strings.SplitSeq(c.Text, "\n") {
			lines++
			if err := visit(entry); err != nil {
				return err
			}
		}
		return nil
	}, options.Find().SetBatchSize(1))
	if err == nil && lines != h.Lines {
		err = errReplaced
	}
	return fault.Wrap(err, "read the stored list %s", h.Name)
}

// chunkWriter stores the entries of a version that is not yet published.
type chunkWriter struct {
	lists   *Lists
	version string
	text    []byte
	written int
}

func (w *chunkWriter) add(ctx context.Context, entry string) error {
	if w.text = append(append(w.text, entry...), '\n'); len(w.text) < chunkBytes {
		return nil
	}
	return w.flush(ctx)
}

func (w *chunkWriter) flush(ctx context.Context) error {
	if len(w.text) == 0 {
		return nil
	}
	c := chunk{ID: fmt.Sprintf("%s/%05d", w.version, w.written), Text: string(w.text[:len(w.text)-1])}
	w.text, w.written = w.text[:0], w.written+1
	_, err := w.lists.chunks.InsertOne(ctx, c)
	return err
}

// remove deletes a source and queues its entries for a recheck. The caller must hold the source's lease.
func (l *Lists) remove(ctx context.Context, h *sourceDoc) error {
	lost := l.newChangeWriter(h.nextVersion())
	err := l.eachEntry(ctx, h, func(entry string) error { return lost.add(ctx, entry) })
	if err == nil {
		err = lost.flush(ctx)
	}
	if err != nil {
		return err
	}
	removed, err := l.sources.DeleteOne(ctx, bson.M{"_id": h.ID, "version": h.Version})
	if err != nil {
		return err
	}
	if removed.DeletedCount == 0 {
		return errReplaced
	}
	_, err = l.chunks.DeleteMany(ctx, idPrefix(h.ID+"/"))
	return errors.Join(err, lost.release(ctx))
}

// withSourceLease runs work on a source's current document, while no other process changes it.
func (l *Lists) withSourceLease(ctx context.Context, id string, work func(context.Context, *sourceDoc) error) error {
	return mongodb.WithLease(ctx, l.db, "list "+id, func(ctx context.Context) error {
		h, err := mongodb.FindOne[sourceDoc](ctx, l.sources, bson.M{"_id": id}, nil)
		if err != nil {
			return err
		}
		h.ID = id
		return work(ctx, &h)
	})
}
