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

	"hopline/internal/platform/mongodb"
)

const chunkBytes = 1 << 20

// errReplaced means that a version's chunks went while they were being read.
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
	// Skipped is what was left out of the list in force.
	Skipped Skipped `bson:"skipped"`
}

// head is a source's document. Changing its Version is what publishes a set of chunks.
type head struct {
	Status `bson:",inline"`

	Version    string `bson:"version"`
	Generation int    `bson:"generation"`
	// Lines counts the entries in the chunks, repeats too.
	Lines int `bson:"lines"`
	// Digest is the version of the parser and a hash of the content as it came.
	Digest  string    `bson:"digest"`
	TriedAt time.Time `bson:"triedAt"`
	URLhaus bool      `bson:"urlhaus"`
}

// chunk is some of a version's entries, one a line. Its id is the version and a number.
type chunk struct {
	ID   string `bson:"_id"`
	Text string `bson:"text"`
}

// nextVersion sorts after every version that the source has had, and belongs to one attempt.
func (h *head) nextVersion() string { return h.generationPrefix(h.Generation+1) + rand.Text() }

func (h *head) generationPrefix(generation int) string {
	return fmt.Sprintf("%s/%010d/", h.ID, generation)
}

// under matches the ids that begin with prefix.
func under(prefix string) bson.M {
	return bson.M{"_id": bson.M{"$gte": prefix, "$lt": prefix + "~"}}
}

// Sources returns the state of each source, by name.
func (l *Lists) Sources(ctx context.Context) ([]Status, error) {
	heads, err := l.heads(ctx)
	statuses := make([]Status, len(heads))
	for i, h := range heads {
		statuses[i] = h.Status
	}
	return statuses, err
}

// Sample returns about n entries at most, shared evenly between the files and feeds and drawn at
// random. An exact URL has no scheme. What the admin allows is left out.
func (l *Lists) Sample(ctx context.Context, n int) ([]string, error) {
	heads, err := l.heads(ctx)
	if err != nil {
		return nil, err
	}
	var sample []string
	for _, h := range heads {
		wanted, left := int(math.Ceil(float64(n)/float64(len(heads)))), h.Lines
		err := l.eachEntry(ctx, &h, func(entry string) error {
			if mathrand.IntN(max(left, 1)) < wanted {
				wanted--
				host, _ := hostOf(entry)
				if _, kind := l.ruling(entry, host); kind != Allow {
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

func (l *Lists) heads(ctx context.Context) ([]head, error) {
	heads, err := mongodb.FindAll[head](ctx, l.sources, bson.M{"_id": bson.M{"$ne": AdminSource}},
		options.Find().SetSort(mongodb.Keys("name", "_id")))
	if err != nil {
		return nil, fmt.Errorf("read the block lists' sources: %w", err)
	}
	return heads, nil
}

// eachEntry shows visit the entries of a source, with a megabyte of them in memory at a time.
func (l *Lists) eachEntry(ctx context.Context, h *head, visit func(entry string) error) error {
	if h.Lines == 0 {
		return nil
	}
	lines := 0
	err := mongodb.Each(ctx, l.chunks, under(h.Version), func(c *chunk) error {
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
	if err != nil {
		return fmt.Errorf("read the stored list %s: %w", h.Name, err)
	}
	return nil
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

// remove drops a source and queues its entries as lost. The caller holds the source's lease.
func (l *Lists) remove(ctx context.Context, h *head) error {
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
	_, err = l.chunks.DeleteMany(ctx, under(h.ID+"/"))
	return errors.Join(err, lost.release(ctx))
}

// withSource runs work on a source's current document, while no other process changes it.
func (l *Lists) withSource(ctx context.Context, id string, work func(context.Context, *head) error) error {
	return mongodb.WithLease(ctx, l.db, "list "+id, func(ctx context.Context) error {
		h, err := mongodb.FindOne[head](ctx, l.sources, bson.M{"_id": id}, nil)
		if err != nil {
			return err
		}
		h.ID = id
		return work(ctx, &h)
	})
}
