package link

import (
	"sync"
	"time"

	"hopline/internal/platform/mongodb"
)

// A stamp is a time in Unix nanoseconds whose digits below the millisecond are a sequence
// number, so that the links of one bulk call sort in the order of their inputs.
type stamp int64

func stampAt(t time.Time) stamp { return stamp(t.UnixNano()) }

func (s stamp) time() time.Time { return mongodb.Storable(time.Unix(0, int64(s))) }

type stamper struct {
	mu   sync.Mutex
	last stamp
}

// reserve returns the first of n consecutive stamps in the millisecond now.
func (s *stamper) reserve(now time.Time, n int) stamp {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := stampAt(now)
	if s.last.time().Equal(now) {
		first = s.last + 1
	}
	s.last = first + stamp(n-1)
	return first
}
