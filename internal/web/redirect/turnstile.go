package redirect

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"hopline/internal/link"
)

const (
	// gates is how many clicks of one link a server spends at once. Writes to one document
	// conflict, so a crowd let in together takes every connection and then times out.
	gates = 8
	// spendPatience leaves room to answer within a second when MongoDB is down.
	spendPatience = 800 * time.Millisecond
	// linePatience is how long a visitor waits in a line that is moving.
	linePatience = 5 * time.Second
)

var errCrowded = errors.New("a capped link has more visitors than MongoDB can admit")

// verdict is what came of trying to spend a click.
type verdict struct {
	target   link.Target
	admitted bool
	err      error
}

// version is a link at one revision. Its visitors have all passed the same checks, so one refusal is right for them all.
type version struct {
	link     link.ID
	revision int64
}

// turnstile lets the visitors of each capped link through to MongoDB a few at a time.
// A refusal answers everyone then in line, at no further cost. So does a failure, unless the line is moving.
type turnstile struct {
	spend func(context.Context, link.ID, int64) (link.Target, bool, error)

	mu    sync.Mutex
	lines map[version]*line
}

type line struct {
	gates    chan struct{}
	visitors int
	admitted atomic.Int64
	// closed is closed once verdict is set.
	closed  chan struct{}
	verdict verdict
}

func (t *turnstile) pass(ctx context.Context, id version) verdict {
	l := t.join(id)
	defer t.leave(id, l)
	timeout := time.NewTimer(linePatience)
	defer timeout.Stop()
	select {
	case l.gates <- struct{}{}:
	case <-l.closed:
		return l.verdict
	case <-timeout.C:
		return verdict{err: errCrowded}
	case <-ctx.Done():
		return verdict{err: ctx.Err()}
	}

	call, cancel := context.WithTimeout(ctx, spendPatience)
	defer cancel()
	admittedBefore := l.admitted.Load()
	var v verdict
	v.target, v.admitted, v.err = t.spend(call, id.link, id.revision)
	switch {
	case v.admitted:
		l.admitted.Add(1)
		<-l.gates
	case v.err != nil && ctx.Err() != nil:
		// A visitor who leaves must not fail the others.
		<-l.gates
	case v.err != nil && l.refused():
		return l.verdict
	case v.err != nil && l.admitted.Load() > admittedBefore:
		// MongoDB answers the others, so this visitor only lost too many conflicts.
		<-l.gates
	default:
		t.close(id, l, v)
	}
	return v
}

// refused reports whether the link has turned a visitor of this line away.
func (l *line) refused() bool {
	select {
	case <-l.closed:
		return l.verdict.err == nil
	default:
		return false
	}
}

func (t *turnstile) join(id version) *line {
	t.mu.Lock()
	defer t.mu.Unlock()
	l, ok := t.lines[id]
	if !ok {
		l = &line{gates: make(chan struct{}, gates), closed: make(chan struct{})}
		t.lines[id] = l
	}
	l.visitors++
	return l
}

func (t *turnstile) leave(id version, l *line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l.visitors--; l.visitors == 0 && t.lines[id] == l {
		delete(t.lines, id)
	}
}

// close answers those in line. Whoever comes later starts a new one.
func (t *turnstile) close(id version, l *line, v verdict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lines[id] == l {
		delete(t.lines, id)
		l.verdict = v
		close(l.closed)
	}
}
