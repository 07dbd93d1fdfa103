package cache

import (
	"hash/maphash"
	"sync/atomic"

	"hopline/internal/link"
)

// suspects are the keys that this server has written and the follower may not yet have fenced,
// so that Redis must not be believed about them.
//
// Keys share a fixed number of slots, which keeps a bulk create from costing memory or a lock.
// A key that is suspected for its neighbour's sake is merely read from MongoDB.
type suspects struct {
	seed maphash.Seed
	// Each slot holds the number of the sweep that will clear it.
	slots           [1 << 16]atomic.Uint32
	begun, finished atomic.Uint32
}

func newSuspects() *suspects { return &suspects{seed: maphash.MakeSeed()} }

func (s *suspects) slot(key link.ID) *atomic.Uint32 {
	return &s.slots[maphash.String(s.seed, string(key))%uint64(len(s.slots))]
}

func (s *suspects) add(keys []link.ID) {
	for _, key := range keys {
		s.slot(key).Store(s.begun.Load() + 1)
	}
}

func (s *suspects) has(key link.ID) bool { return s.slot(key).Load() > s.finished.Load() }

// beginSweep returns a function that clears the keys added so far.
func (s *suspects) beginSweep() (finish func()) {
	sweep := s.begun.Add(1)
	return func() { s.finished.Store(sweep) }
}
