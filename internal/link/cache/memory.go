package cache

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"hopline/internal/link"
	"hopline/internal/platform/memo"
)

const (
	// missTTL is how long an unknown code is taken to stay unknown. Creates are not among the
	// changes that servers follow, so nothing else ends a miss on another server.
	missTTL   = 500 * time.Millisecond
	maxMisses = 10_000
)

// memory is the first level: the links, the codes recently found unknown, and the loads under way.
//
// One lock covers evicting a code and storing the result of a load, and an eviction removes the
// code's flight. So a link that was read before a change is never stored after it.
type memory struct {
	links *memo.Cache[*Entry] // Read without the lock.
	// watcher may be nil.
	watcher Watcher

	mu      sync.Mutex
	flights map[string]*flight
	// misses are kept apart from the links, so that guessing at codes evicts no link.
	misses map[string]time.Time
}

// flight is one load of a code, shared by all who wait for it.
type flight struct {
	name string
	key  link.ID
	// asked is by the caller's clock, and dates the result. started is by the real clock.
	asked, started time.Time
	// next names what the lookup needs if this code does not answer it. MongoDB is asked for all at once.
	next []string
	// fillLease lets the result be stored in Redis.
	fillLease fillLease

	// done is closed once entry or err is set.
	done  chan struct{}
	entry *Entry
	err   error
	level level
}

// closed is the done channel of a flight whose result was known from the start.
var closed = func() chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}()

// nameOf returns what a code is called in memory. On the default domain that is the code itself,
// which spares a redirect the allocation of a key.
func nameOf(host, code string) string {
	if host == "" {
		return code
	}
	return string(link.Key(host, code))
}

// keyOf reverses nameOf, for a code that can exist.
func keyOf(name string) link.ID {
	if canExist(name) {
		return link.Key("", name)
	}
	return link.ID(name)
}

// canExist reports false for a code with a space. No link has one, and it could pass for
// the name of a link on another domain.
func canExist(code string) bool { return strings.IndexByte(code, ' ') < 0 }

func newMemory(maxBytes int64) *memory {
	return &memory{
		links:   memo.New(memo.Options[*Entry]{Size: int(maxBytes), Weigh: weigh}),
		flights: map[string]*flight{},
		misses:  map[string]time.Time{},
	}
}

func (m *memory) get(name string) (*Entry, bool) { return m.links.Get(name) }

// join returns the flight that answers for the name. If first is true, the caller must load it.
func (m *memory) join(name string, now time.Time) (f *flight, first bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if entry, ok := m.get(name); ok { // A flight has completed since the caller looked.
		return &flight{done: closed, entry: entry, level: inMemory}, false
	}
	if m.missing(name, now) {
		return &flight{done: closed, err: ErrNotFound, level: inMemory}, false
	}
	return m.open(name, now)
}

func (m *memory) missing(name string, now time.Time) bool {
	asked, ok := m.misses[name]
	return ok && now.Sub(asked).Abs() < missTTL
}

// wasMissing reports whether the name was unknown when MongoDB was last asked, however long ago.
func (m *memory) wasMissing(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, ok := m.misses[name]
	return ok
}

// withNext adds to the flights a new one for each of their next names that memory cannot answer for, unless skip says so.
func (m *memory) withNext(flights []*flight, skip func(name string) bool) []*flight {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := slices.Clip(flights)
	for _, f := range flights {
		for _, name := range f.next {
			if _, held := m.get(name); held || m.missing(name, f.asked) || skip(name) {
				continue
			}
			if next, first := m.open(name, f.asked); first {
				all = append(all, next)
			}
		}
	}
	return all
}

// reopen is join for a code whose entry is to be replaced.
func (m *memory) reopen(name string, now time.Time) (f *flight, first bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.open(name, now)
}

func (m *memory) open(name string, now time.Time) (f *flight, first bool) {
	if f, ok := m.flights[name]; ok {
		return f, false
	}
	name = strings.Clone(name) // It is part of a request line, which may be very long.
	f = &flight{name: name, key: keyOf(name), asked: now, started: time.Now(), done: make(chan struct{})}
	m.flights[name] = f
	return f, true
}

// complete stores the results of the flights and wakes their waiters. A failure changes nothing,
// so an entry whose refresh failed is still served.
func (m *memory) complete(flights []*flight) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range flights {
		if m.flights[f.name] == f {
			delete(m.flights, f.name)
			m.keep(f)
		}
		close(f.done)
	}
}

func (m *memory) keep(f *flight) {
	switch {
	case f.err == nil:
		m.links.Set(f.name, f.entry)
		delete(m.misses, f.name)
	case errors.Is(f.err, ErrNotFound):
		m.links.Delete(f.name)
		if len(m.misses) >= maxMisses {
			clear(m.misses) // Nearly all have lapsed, and the rest cost one read each.
		}
		m.misses[f.name] = f.asked
	}
}

func (m *memory) evict(keys []link.ID) {
	if m.watcher != nil {
		m.watcher.LinksChanged(keys)
	}
	names := make([]string, 0, 2*len(keys))
	for _, key := range keys {
		names = append(names, nameOf(key.Host(), key.Code()), nameOf(key.Host(), key.AnyCase().Code()))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range names {
		m.links.Delete(name)
		delete(m.flights, name)
		delete(m.misses, name)
	}
}

func (m *memory) evictAll() {
	if m.watcher != nil {
		m.watcher.ChangesMissed()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.links.Clear()
	clear(m.flights)
	clear(m.misses)
}
