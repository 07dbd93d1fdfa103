package store

import (
	"sync"
	"time"

	"hopline/internal/link"
)

type stamper struct {
	mu   sync.Mutex
	last link.Stamp
}

// Reserve returns the first of n consecutive stamps in the millisecond now.
func (s *stamper) Reserve(now time.Time, n int) link.Stamp {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := link.StampAt(now)
	if s.last.Time().Equal(now) {
		first = s.last + 1
	}
	s.last = first + link.Stamp(n-1)
	return first
}
