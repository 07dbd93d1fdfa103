package cache

import (
	"sync/atomic"
	"time"

	"hopline/internal/link"
)

// refreshEvery is how often a link in use is read from MongoDB again. This is a safety net for
// what no list of changes shows, such as a rollback or a database restored from a backup.
const refreshEvery = 10 * time.Minute

// Entry is a link as the cache holds it. It is shared, and must not be changed.
type Entry struct {
	link.Target

	location [1]string
	// refreshAt is in Unix seconds.
	refreshAt atomic.Int64
}

// NewEntry returns the entry of a link that has just been read.
func NewEntry(target link.Target, now time.Time) *Entry {
	entry := &Entry{Target: target, location: [1]string{target.URL}}
	entry.refreshAt.Store(now.Add(refreshEvery).Unix())
	return entry
}

// Location returns the URL in the form that an HTTP header map takes, without allocating.
func (e *Entry) Location() []string { return e.location[:] }

// claimRefresh reports true to one caller each time that the entry is due.
func (e *Entry) claimRefresh(now time.Time) bool {
	due := e.refreshAt.Load()
	return now.Unix() >= due && e.refreshAt.CompareAndSwap(due, now.Add(refreshEvery).Unix())
}

// weigh returns the bytes that an entry keeps on the heap.
func weigh(name string, e *Entry) uint32 {
	const overhead = 356 // The entry, the cache's node and slot, and rounding by the allocator.
	size := overhead + len(name) + len(e.ID) + len(e.Code) + len(e.Workspace) + len(e.URL) + len(e.FallbackURL)
	if b := e.Block; b != nil {
		const blockOverhead = 80
		size += blockOverhead + len(b.Source) + len(b.Key) + len(b.Reason)
	}
	return uint32(size + e.Extras.Weight())
}
