package main

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

const (
	floodLength = 8 * time.Second
	// floodRefusalLimit is how long the refusal of a flood's request may take.
	floodRefusalLimit = time.Second
	// greedyAddress is where a flood without a key comes from.
	greedyAddress = "198.51.100.7"
)

// tally counts the outcomes of a flood.
type tally struct {
	served int
	// refused counts each message.
	refused        map[string]int
	slowestRefusal time.Duration
}

// flood has each of so many clients repeat a request, with no pause, for a length of time.
// With a length of zero, each makes it once.
func (d *drill) flood(clients int, length time.Duration, request func(client int) reply) tally {
	t, end := tally{refused: map[string]int{}}, time.Now().Add(length)
	var mu sync.Mutex
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			for more := true; more && d.ctx.Err() == nil; more = time.Now().Before(end) {
				got := request(client)
				mu.Lock()
				if got.refusal == "" {
					t.served++
				} else {
					t.refused[got.refusal]++
					t.slowestRefusal = max(t.slowestRefusal, got.took)
				}
				mu.Unlock()
			}
		})
	}
	running.Wait()
	return t
}

// requireLimit checks that some of a flood was refused, in time, and always with words that name a limit.
func (d *drill) requireLimit(t tally, words ...string) {
	names, refusals := regexp.MustCompile(strings.Join(words, "|")), 0
	for message, n := range t.refused {
		refusals += n
		d.require(names.MatchString(message) || !d.timed && reply{refusal: message}.timedOut(), "%d refusals do not name the limit: %s", n, message)
	}
	d.require(refusals > 0, "nothing was refused")
	d.require(!d.timed || t.slowestRefusal < floodRefusalLimit, "a refusal took %s", t.slowestRefusal)
	d.note("%d served, %d refused within %d ms", t.served, refusals, t.slowestRefusal.Milliseconds())
}

func (t *tally) add(other tally) {
	t.served += other.served
	t.slowestRefusal = max(t.slowestRefusal, other.slowestRefusal)
	for message, n := range other.refused {
		t.refused[message] += n
	}
}
