package main

import (
	"net/http"
	"sync"
	"time"
)

// history records the load's requests and their answers. Nothing in it comes from Hopline's own records.
type history struct {
	mu sync.Mutex
	// busy are the links that the load picks from. Links that a script creates are only in links.
	links, busy []*entry
	visits      []visit
	failures    []failure
	outages     []outage
	counts      progress
}

type progress struct{ created, edited, served, failed int }

// entry is a link whose creation was acknowledged.
type entry struct {
	id, code string
	// versions are in order: each was acknowledged before the next was sent.
	versions []version
}

type version struct {
	// url is empty for a deletion.
	url string
	// acknowledged is zero while the edit is under way.
	sent, acknowledged time.Time
}

func (e *entry) latest() version { return e.versions[len(e.versions)-1] }

type visit struct {
	link       *entry
	server     string
	start, end time.Time
	// status is 0 if no answer came, and then the click may count or not.
	status   int
	location string
}

// failure is one attempt at a write that was not acknowledged.
type failure struct {
	server     string
	start, end time.Time
	err        error
}

// component is what an outage takes away: a store, or a server by its name.
type component string

const (
	mongoDB component = "MongoDB"
	redisDB component = "Redis"
)

type outage struct {
	of       component
	from, to time.Time
}

func (l *history) locked(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *history) progress() (p progress) {
	l.locked(func() { p = l.counts })
	return p
}

func (l *history) created(e *entry) {
	l.locked(func() {
		l.links = append(l.links, e)
		l.counts.created++
	})
}

// beginEdit records a version before it is sent, since a visit may see it before the edit is
// acknowledged.
func (l *history) beginEdit(e *entry, url string) (acknowledge func()) {
	l.locked(func() { e.versions = append(e.versions, version{url: url, sent: time.Now()}) })
	return func() {
		l.locked(func() {
			e.versions[len(e.versions)-1].acknowledged = time.Now()
			l.counts.edited++
		})
	}
}

func (l *history) visited(v visit) {
	l.locked(func() {
		l.visits = append(l.visits, v)
		if v.status == http.StatusFound {
			l.counts.served++
		}
	})
}

func (l *history) failed(f failure) {
	l.locked(func() {
		l.failures = append(l.failures, f)
		l.counts.failed++
	})
}

func (l *history) beginOutage(of component) (end func()) {
	from := time.Now()
	return func() {
		l.locked(func() { l.outages = append(l.outages, outage{of, from, time.Now()}) })
	}
}

// outageOf returns the latest outage of a part that overlaps a span of time.
func (l *history) outageOf(p component, from, to time.Time) (found outage, ok bool) {
	for _, o := range l.outages {
		if o.of == p && !o.from.After(to) && !o.to.Before(from) {
			found, ok = o, true
		}
	}
	return found, ok
}

// servedBy returns when each of a server's redirects arrived.
func (l *history) servedBy(server string) (times []time.Time) {
	l.locked(func() {
		for _, v := range l.visits {
			if v.server == server && v.status == http.StatusFound {
				times = append(times, v.end)
			}
		}
	})
	return times
}
