package blocklist

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	// urlhausMinInterval is the least time between downloads that URLhaus permits.
	urlhausMinInterval = 5 * time.Minute
	// unusedSourceTTL is how long a source is kept after the last worker that was configured with it has tried to load it.
	unusedSourceTTL = 7 * 24 * time.Hour
)

// Loader loads the sources in a worker's settings into MongoDB. Several loaders may run at once.
type Loader struct {
	lists   *Lists
	sources []source
	client  Client
	tempDir string
}

// NewLoader returns a loader of the files and URLs at locations. A file must be readable now.
// While a list is parsed, a copy of it is in tempDir, or the system's folder if that is empty.
func NewLoader(lists *Lists, locations []string, client Client, tempDir string) (*Loader, error) {
	var files, feeds []source
	for _, location := range locations {
		if location = strings.TrimSpace(location); location == "" {
			continue
		}
		switch s, err := newSource(location); {
		case err != nil:
			return nil, err
		case s.remote:
			feeds = append(feeds, s)
		default:
			files = append(files, s)
		}
	}
	// Files come first, so that a slow download does not hold them up.
	return &Loader{lists: lists, sources: append(files, feeds...), client: client, tempDir: tempDir}, nil
}

// Load reads each source, stores those that changed and syncs the lists. A source that fails
// keeps its entries and does not hold up the others.
func (l *Loader) Load(ctx context.Context) error {
	var failures error
	for _, s := range l.sources {
		err := l.lists.withSourceLease(ctx, s.id, func(ctx context.Context, h *sourceDoc) error { return l.refresh(ctx, s, h) })
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("load the block list %s: %w", s.label(), err))
		}
	}
	// Unused sources are kept if the setting is empty or a load failed, so that a mistake in the setting unblocks nothing.
	if failures == nil && len(l.sources) > 0 {
		failures = l.removeUnused(ctx)
	}
	return errors.Join(failures, l.lists.Sync(ctx))
}

// refresh loads a source if it is due, and records how that went.
func (l *Loader) refresh(ctx context.Context, s source, h *sourceDoc) error {
	now := l.lists.now()
	if s.remote && (h.URLhaus || strings.HasSuffix(s.name, ".abuse.ch")) && now.Sub(h.TriedAt) < urlhausMinInterval {
		if h.Error != "" {
			return errors.New(h.Error)
		}
		return nil
	}
	_, err := l.lists.sources.UpdateByID(ctx, s.id,
		bson.M{"$set": bson.M{"name": s.name, "triedAt": now}, "$setOnInsert": bson.M{"version": ""}},
		options.UpdateOne().SetUpsert(true))
	if err != nil {
		return err
	}
	outcome := bson.M{"checkedAt": now, "error": ""}
	failure := l.load(ctx, s, h)
	if failure != nil {
		outcome = bson.M{"error": failure.Error()}
	}
	_, err = l.lists.sources.UpdateByID(ctx, s.id, bson.M{"$set": outcome})
	return errors.Join(failure, err)
}

// load parses a temporary copy of the source, since a zip needs random access and the original may change meanwhile.
func (l *Loader) load(ctx context.Context, s source, h *sourceDoc) error {
	copied, err := os.CreateTemp(l.tempDir, "hopline-list-*")
	if err != nil {
		return err
	}
	// Removing the file while it is open means that a crash cannot leave it behind. Windows refuses that.
	if os.Remove(copied.Name()) != nil {
		defer os.Remove(copied.Name())
	}
	defer copied.Close()

	hasher := sha256.New()
	if err := s.copyTo(ctx, io.MultiWriter(copied, hasher), l.client); err != nil {
		return err
	}
	digest := parserVersion + "/" + hex.EncodeToString(hasher.Sum(nil))
	if digest == h.Digest {
		return nil
	}
	size, err := copied.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return l.lists.replace(ctx, s, h, io.NewSectionReader(copied, 0, size), digest)
}

// removeUnused removes the sources that have been in no worker's settings for [unusedSourceTTL].
func (l *Loader) removeUnused(ctx context.Context) error {
	sourceDocs, err := l.lists.sourceDocs(ctx)
	abandoned := func(h *sourceDoc) bool { return !h.TriedAt.IsZero() && l.lists.now().Sub(h.TriedAt) > unusedSourceTTL }
	for _, h := range sourceDocs {
		if !abandoned(&h) || slices.ContainsFunc(l.sources, func(s source) bool { return s.id == h.ID }) {
			continue
		}
		err = errors.Join(err, l.lists.withSourceLease(ctx, h.ID, func(ctx context.Context, h *sourceDoc) error {
			if !abandoned(h) {
				return nil
			}
			l.lists.logger.InfoContext(ctx, "removing a block list that no worker names any more", "list", h.Name)
			return l.lists.remove(ctx, h)
		}))
	}
	return err
}
