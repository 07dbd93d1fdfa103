// Package blocklist tells whether a destination is on a block list.
//
// A source is a list file or a feed URL. A worker loads the sources into MongoDB, which also holds the
// admin's own block and allow lists. Every process reads the lists from there, so all agree whatever
// their settings. A source that fails to load keeps its last good entries. Each entry that is added or
// removed is queued until the links that it matches have been checked again.
//
// A lookup reads only memory and never waits. While MongoDB is down, a process keeps the lists that it has.
package blocklist

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/link/destination"
)

// AdminSource is the [destination.Listing.Source] of the admin's block list.
const AdminSource = "admin"

// Lists is one process's view of all lists. It is safe for concurrent use.
type Lists struct {
	db                                *mongo.Database
	sources, chunks, entries, changes *mongo.Collection
	logger                            *slog.Logger
	now                               func() time.Time

	// The sources and the admin's lists are synced separately, so that a large feed never delays an admin's edit.
	feeds                      atomic.Pointer[[]*feed]
	admin                      atomic.Pointer[adminLists]
	syncingFeeds, syncingAdmin sync.Mutex
}

// feed is one immutable version of a source's entries.
type feed struct {
	id, name, version string
	entries           *hashSet
}

// adminLists is one immutable version of the admin's block and allow lists.
type adminLists struct {
	version string
	readAt  time.Time
	// kinds maps each entry to its list. An entry that is on both lists maps to Block.
	kinds map[string]Kind
}

// New returns the lists that are kept in db. They are empty until [Lists.Sync] or [Lists.Run].
func New(db *mongo.Database, logger *slog.Logger, now func() time.Time) *Lists {
	l := &Lists{
		db: db, logger: logger, now: now,
		sources: db.Collection(sourcesCollection), chunks: db.Collection(chunksCollection),
		entries: db.Collection(entriesCollection), changes: db.Collection(changesCollection),
	}
	l.feeds.Store(new([]*feed))
	l.admin.Store(&adminLists{})
	return l
}

// Check returns the most specific entry of each source that blocks the destination, the admin's first.
//
// If both of the admin's lists match, the more specific entry wins. An allow entry overrules every other source.
func (l *Lists) Check(to destination.Destination) []destination.Listing {
	exact, host := urlEntry(to), to.Host
	var found []destination.Listing
	switch entry, kind := l.adminMatch(exact, host); kind {
	case Allow:
		return nil
	case Block:
		found = append(found, destination.Listing{Entry: entry, Source: AdminSource})
	}
	for _, f := range *l.feeds.Load() {
		for entry := range matchingEntries(exact, host) {
			if f.entries.has(entry) {
				found = append(found, destination.Listing{Entry: entry, Source: f.name})
				break
			}
		}
	}
	return found
}

// Allows reports whether the destination is on the admin's allow list, in which case no provider may block it.
func (l *Lists) Allows(to destination.Destination) bool {
	_, kind := l.adminMatch(urlEntry(to), to.Host)
	return kind == Allow
}

// Version is equal on processes that hold the same lists, and changes when any list does.
func (l *Lists) Version() string {
	versions := []byte(l.admin.Load().version)
	for _, f := range *l.feeds.Load() {
		versions = append(versions, " "+f.version...)
	}
	digest := sha256.Sum256(versions)
	return hex.EncodeToString(digest[:12])
}

// adminMatch returns the most specific of the admin's entries that matches a destination, if there is one.
func (l *Lists) adminMatch(exact, host string) (string, Kind) {
	kinds := l.admin.Load().kinds
	for entry := range matchingEntries(exact, host) {
		if kind, ok := kinds[entry]; ok {
			return entry, kind
		}
	}
	return "", ""
}

// matchingEntries yields the entries that would match a destination: its exact URL, its host, then each parent domain.
func matchingEntries(exact, host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(exact) {
			return
		}
		for name, more := destination.Unmap(host), true; more && yield(name); {
			_, name, more = strings.Cut(name, ".")
		}
	}
}
