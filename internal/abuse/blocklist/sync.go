package blocklist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

const (
	ownPoll  = 200 * time.Millisecond
	feedPoll = 500 * time.Millisecond
	// adminMaxAge forces a periodic reload, which picks up an edit whose process crashed before changing the version.
	adminMaxAge = time.Minute
)

// Versions selects the writes that give a list a new version.
var Versions = wake.Topic{Collection: sourcesCollection}

// Sync brings this process's view up to what MongoDB holds.
func (l *Lists) Sync(ctx context.Context) error {
	if err := l.syncAdmin(ctx); err != nil {
		return err
	}
	err := l.syncFeeds(ctx)
	if errors.Is(err, errReplaced) {
		return l.syncFeeds(ctx)
	}
	return err
}

// Run keeps the lists in sync with MongoDB until ctx ends.
func (l *Lists) Run(ctx context.Context, changes *wake.Stream) {
	var following sync.WaitGroup
	following.Go(func() { l.follow(ctx, changes.Subscribe(Versions), ownPoll, l.syncAdmin) })
	following.Go(func() { l.follow(ctx, changes.Subscribe(Versions), feedPoll, l.syncFeeds) })
	following.Wait()
}

func (l *Lists) follow(ctx context.Context, changed *wake.Signal, every time.Duration, step func(context.Context) error) {
	outage := mongodb.Outage{Log: l.logger, Began: "the block lists cannot be refreshed, so they block what they last listed", Ended: "refreshing the block lists again"}
	for changed.Wait(ctx, every, wake.SlowPoll) == nil {
		outage.Report(ctx, step(ctx))
	}
}

func (l *Lists) syncAdmin(ctx context.Context) error {
	l.syncingAdmin.Lock()
	defer l.syncingAdmin.Unlock()

	// The version is read first, so the entries are never older than it.
	own, err := mongodb.FindOne[sourceDoc](ctx, l.sources, bson.M{"_id": AdminSource}, nil)
	if err != nil {
		return fmt.Errorf("read the version of the admin's lists: %w", err)
	}
	next := &adminLists{version: own.Version, readAt: l.now(), kinds: map[string]Kind{}}
	if held := l.admin.Load(); held.version == next.version && next.readAt.Sub(held.readAt) < adminMaxAge {
		return nil
	}
	err = mongodb.Each(ctx, l.entries, bson.M{}, func(e *Entry) error {
		if next.kinds[e.Value] != Block {
			next.kinds[e.Value] = e.Kind
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the admin's lists: %w", err)
	}
	l.admin.Store(next)
	return nil
}

func (l *Lists) syncFeeds(ctx context.Context) error {
	l.syncingFeeds.Lock()
	defer l.syncingFeeds.Unlock()

	sourceDocs, err := l.sourceDocs(ctx)
	if err != nil {
		return err
	}
	var feeds []*feed
	for _, h := range sourceDocs {
		if h.Version == "" {
			continue
		}
		f, readErr := l.feedOf(ctx, &h)
		if readErr != nil {
			f, err = l.loadedFeed(h.ID), errors.Join(err, readErr)
		}
		if f != nil {
			feeds = append(feeds, f)
		}
	}
	l.feeds.Store(&feeds)
	return err
}

// feedOf returns the version that h names, from memory if it is there.
func (l *Lists) feedOf(ctx context.Context, h *sourceDoc) (*feed, error) {
	if held := l.loadedFeed(h.ID); held != nil && held.version == h.Version {
		return held, nil
	}
	hashes := make([]uint64, 0, h.Lines)
	err := l.eachEntry(ctx, h, func(entry string) error {
		hashes = append(hashes, hash(entry))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &feed{id: h.ID, name: h.Name, version: h.Version, entries: newHashSet(hashes)}, nil
}

// cacheFeed installs a version that this process has just published, so that it need not be read back from MongoDB.
func (l *Lists) cacheFeed(published *feed) {
	l.syncingFeeds.Lock()
	defer l.syncingFeeds.Unlock()

	feeds := slices.DeleteFunc(slices.Clone(*l.feeds.Load()), func(f *feed) bool { return f.id == published.id })
	feeds = append(feeds, published)
	l.feeds.Store(&feeds)
}

func (l *Lists) loadedFeed(id string) *feed {
	feeds := *l.feeds.Load()
	if i := slices.IndexFunc(feeds, func(f *feed) bool { return f.id == id }); i >= 0 {
		return feeds[i]
	}
	return nil
}
