// Package blocklist tells whether a destination is on a block list.
//
// A worker loads the sources, which are files and feeds, into MongoDB, where the admin's own block
// and allow lists are too. Every process follows from there, so all agree whatever their settings.
// A source that fails keeps its last good entries, and each entry gained or lost is queued until
// its links have been judged again.
//
// A lookup reads memory only and never waits. While MongoDB is down a process keeps what it has.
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

	// The two halves are followed apart, so that a large feed never delays the admin.
	feeds                    atomic.Pointer[[]*feed]
	own                      atomic.Pointer[ownLists]
	syncingFeeds, syncingOwn sync.Mutex
}

// feed is one version of a source. It is never changed.
type feed struct {
	id, name, version string
	entries           *hashSet
}

// ownLists is one version of the admin's lists. It is never changed.
type ownLists struct {
	version string
	readAt  time.Time
	// kinds has Block for an entry that is on both lists.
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
	l.own.Store(&ownLists{})
	return l
}

// Check returns the closest entry of each source that blocks the destination, the admin's first.
//
// The closest of the admin's entries decides between the block and the allow list, and one that
// allows overrules every other source.
func (l *Lists) Check(to destination.Destination) []destination.Listing {
	exact, host := urlEntry(to), to.Host
	var found []destination.Listing
	switch entry, kind := l.ruling(exact, host); kind {
	case Allow:
		return nil
	case Block:
		found = append(found, destination.Listing{Entry: entry, Source: AdminSource})
	}
	for _, f := range *l.feeds.Load() {
		for entry := range covering(exact, host) {
			if f.entries.has(entry) {
				found = append(found, destination.Listing{Entry: entry, Source: f.name})
				break
			}
		}
	}
	return found
}

// Allows reports whether the admin vouches for the destination, which no provider may then block.
func (l *Lists) Allows(to destination.Destination) bool {
	_, kind := l.ruling(urlEntry(to), to.Host)
	return kind == Allow
}

// Version is equal on processes that hold the same lists, and changes when any list does.
func (l *Lists) Version() string {
	versions := []byte(l.own.Load().version)
	for _, f := range *l.feeds.Load() {
		versions = append(versions, " "+f.version...)
	}
	digest := sha256.Sum256(versions)
	return hex.EncodeToString(digest[:12])
}

// ruling returns the closest of the admin's entries, if there is one.
func (l *Lists) ruling(exact, host string) (string, Kind) {
	kinds := l.own.Load().kinds
	for entry := range covering(exact, host) {
		if kind, ok := kinds[entry]; ok {
			return entry, kind
		}
	}
	return "", ""
}

// covering yields the entries that would cover a destination, closest first.
func covering(exact, host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(exact) {
			return
		}
		for name, more := destination.Unmap(host), true; more && yield(name); {
			_, name, more = strings.Cut(name, ".")
		}
	}
}
