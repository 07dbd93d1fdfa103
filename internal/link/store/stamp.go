package store

import (
	"sync"
	"time"

	"hopline/internal/platform/mongodb"
)

// A Stamp is a time in Unix nanoseconds whose digits below the millisecond are a sequence
// number, so that the links of one bulk call sort in the order of their inputs.
type Stamp int64

func StampAt(t time.Time) Stamp { return Stamp(t.UnixNano()) }

func (s Stamp) Time() time.Time { return mongodb.Storable(time.Unix(0, int64(s))) }

type stamper struct {
	mu   sync.Mutex
	last Stamp
}

// Reserve returns the first of n consecutive stamps in the millisecond now.
func (s *stamper) Reserve(now time.Time, n int) Stamp {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := StampAt(now)
	if s.last.Time().Equal(now) {
		first = s.last + 1
	}
	s.last = first + Stamp(n-1)
	return first
}
