package cache

import (
	"hash/maphash"
	"sync/atomic"

	"hopline/internal/link"
)

// dirtyKeys is a set of recently written keys, for which Redis or a replica may have an outdated link.
// A key stays in it until a sweep that began after the write has finished.
//
// Keys share a fixed number of slots, which keeps a bulk create from costing memory or a lock.
// A key that only shares its slot with a dirty one is merely read from the primary.
type dirtyKeys struct {
	seed maphash.Seed
	// Each slot holds the number of the sweep that will clear it.
	slots           [1 << 16]atomic.Uint32
	begun, finished atomic.Uint32
}

func newDirtyKeys() *dirtyKeys { return &dirtyKeys{seed: maphash.MakeSeed()} }

func (s *dirtyKeys) slot(key link.ID) *atomic.Uint32 {
	return &s.slots[maphash.String(s.seed, string(key))%uint64(len(s.slots))]
}

func (s *dirtyKeys) add(keys []link.ID) {
	for _, key := range keys {
		s.slot(key).Store(s.begun.Load() + 1)
	}
}

func (s *dirtyKeys) has(key link.ID) bool { return s.slot(key).Load() > s.finished.Load() }

// beginSweep returns a function that clears the keys added so far.
func (s *dirtyKeys) beginSweep() (finish func()) {
	sweep := s.begun.Add(1)
	return func() { s.finished.Store(sweep) }
}
