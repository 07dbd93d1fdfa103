package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"hopline/internal/platform/mongodb"
)

const (
	// groupWait bounds the wait for the group ahead, so that a distant or frozen member holds up no other.
	groupWait = 10 * time.Millisecond
	// largestGroup keeps a group from waiting its turn among the large inserts.
	largestGroup = largeInsert - 1
)

// groupInserter stores the single links of simultaneous calls in one insert, since a link alone costs
// MongoDB ten times as much as one among many. A link that finds it idle is sent at once.
type groupInserter struct {
	// insert is [Store.insertNew].
	insert func(ctx context.Context, docs []*Document) (taken []int, err error)
	wait   time.Duration

	mu     sync.Mutex
	newest *insertGroup
}

// insertGroup is the links that arrived while the group ahead was under way.
type insertGroup struct {
	docs []*Document
	sent bool
	// taken and err are set when done is closed.
	taken []int
	err   error
	done  chan struct{}
}

// insertOne is [Store.insertNew] for one document. If ctx ends first the document may yet be stored,
// and must not be changed.
func (g *groupInserter) insertOne(ctx context.Context, doc *Document) (taken []int, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	group, index := g.join(ctx, doc)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-group.done:
	}
	if slices.Contains(group.taken, index) {
		taken = []int{0}
	}
	return taken, group.err
}

func (g *groupInserter) join(ctx context.Context, doc *Document) (group *insertGroup, index int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if ahead := g.newest; ahead == nil || ahead.sent || len(ahead.docs) == largestGroup {
		g.newest = &insertGroup{done: make(chan struct{})}
		// The insert shows in the first caller's trace, but does not end if that caller hangs up.
		go g.send(context.WithoutCancel(ctx), g.newest, ahead)
	}
	g.newest.docs = append(g.newest.docs, doc)
	return g.newest, len(g.newest.docs) - 1
}

func (g *groupInserter) send(ctx context.Context, group, ahead *insertGroup) {
	defer close(group.done)
	if ahead != nil {
		select {
		case <-ahead.done:
		case <-time.After(g.wait):
		}
	}
	g.mu.Lock()
	group.sent = true
	g.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	group.taken, group.err = g.insert(ctx, group.docs)
}
