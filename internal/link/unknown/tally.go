package unknown

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxPending is how many codes a server counts between two writes.
const maxPending = 10_000

// tally holds the counts that are not stored yet.
type tally struct {
	mu    sync.Mutex
	sites map[site]map[string]Code
	size  int
	// added has a value if a count was added since the last write began.
	added chan struct{}
}

func newTally() *tally {
	return &tally{sites: map[site]map[string]Code{}, added: make(chan struct{}, 1)}
}

func (t *tally) add(at site, code string, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.size >= maxPending {
		t.makeRoom()
	}
	if t.sites[at] == nil {
		t.sites[at] = map[string]Code{}
	}
	counted, found := t.sites[at][code]
	if !found {
		counted.Code = strings.Clone(code) // The code is part of a request line, which can be long.
		t.size++
	}
	t.sites[at][counted.Code] = Code{counted.Code, counted.Visits + 1, now}
	select {
	case t.added <- struct{}{}:
	default:
	}
}

// makeRoom takes one visit from each code of the domain that has the most, until one is gone. This is the
// Misra-Gries method: a code that is asked for again and again outlasts any number that are guessed once.
func (t *tally) makeRoom() {
	fullest := slices.MaxFunc(slices.Collect(maps.Values(t.sites)), func(a, b map[string]Code) int { return len(a) - len(b) })
	for t.size >= maxPending {
		for code, counted := range fullest {
			if counted.Visits--; counted.Visits > 0 {
				fullest[code] = counted
			} else {
				delete(fullest, code)
				t.size--
			}
		}
	}
}

func (t *tally) waiting() []site {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.sites))
}

// take returns a domain's counts, and forgets them.
func (t *tally) take(at site) map[string]Code {
	t.mu.Lock()
	defer t.mu.Unlock()
	codes := t.sites[at]
	delete(t.sites, at)
	t.size -= len(codes)
	return codes
}
