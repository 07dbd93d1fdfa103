package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"hopline/internal/platform/mongodb"
)

// The load is at most 200 visits, 10 creates and 10 edits a second.
const (
	visitors   = 8
	visitEvery = 40 * time.Millisecond
	writeEvery = 100 * time.Millisecond
	// hotLinks is how many of the first links get half of the visits and edits, so that a stale cache
	// is noticed soon.
	hotLinks = 8
)

// load makes, edits, deletes and visits links until it is stopped.
type load struct {
	*drill
	end     context.CancelFunc
	running sync.WaitGroup
}

func startLoad(d *drill) *load {
	ctx, end := context.WithCancel(d.ctx)
	l := &load{drill: d, end: end}
	repeat := func(every time.Duration, step func()) {
		l.running.Go(func() {
			for mongodb.Pause(ctx, every) == nil {
				step()
			}
		})
	}
	repeat(writeEvery, l.createOne)
	repeat(writeEvery, l.editOne)
	for range visitors {
		repeat(visitEvery, l.visitOne)
	}
	return l
}

// stop lets each request finish, and each write be acknowledged.
func (l *load) stop() {
	l.end()
	l.running.Wait()
}

func (l *load) createOne() {
	input := object{"codeStyle": []string{"RANDOM", "COMPACT"}[rand.IntN(2)]}
	e := l.create(input)
	if e != nil {
		// A new link resolves everywhere at once.
		l.visit(l.anyServer(), e)
		l.history.locked(func() { l.history.busy = append(l.history.busy, e) })
	}
}

// editOne is the only editor, so a link's versions have one order.
func (l *load) editOne() {
	e, hot := l.pick()
	if e == nil || e.latest().url == "" {
		return
	}
	if !hot && rand.IntN(5) == 0 {
		l.remove(e)
	} else {
		l.edit(e, fmt.Sprintf("%s?edit=%d", e.versions[0].url, len(e.versions)))
	}
}

func (l *load) visitOne() {
	if e, _ := l.pick(); e != nil {
		l.visit(l.anyServer(), e)
	}
}

func (l *load) pick() (e *entry, hot bool) {
	l.history.locked(func() {
		among := l.history.busy
		if rand.IntN(2) == 0 {
			among = among[:min(len(among), hotLinks)]
		}
		if len(among) > 0 {
			i := rand.IntN(len(among))
			e, hot = among[i], i < hotLinks
		}
	})
	return e, hot
}
