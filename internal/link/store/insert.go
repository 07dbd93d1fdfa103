package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

const (
	// stepKeys bounds the index keys of an insert, and so how long it holds the semaphore and how much a timeout
	// leaves in doubt. A call of ordinary links has fewer, and as one insert costs MongoDB a fifth less than as four.
	stepKeys = 50_000
	// largeInsert is the number of links from which an insert waits for the semaphore insertTurns.
	largeInsert = 100
	// insertReserve is the time that an insert must have left to go on waiting. Under overload each
	// would else get its turn just before its deadline, and MongoDB would work only for calls that fail.
	insertReserve = time.Second
)

// NextStep returns how many of the derived documents go in the next insert: at least one.
func (s *Store) NextStep(docs []*Document) int {
	keys := 0
	for n, d := range docs {
		if keys += len(d.Facets) + len(d.Words) + len(d.Hosts); keys > s.stepKeys && n > 0 {
			return n
		}
	}
	return len(docs)
}

// InsertNew stores the documents, and returns the indexes of those whose key is taken.
func (s *Store) InsertNew(ctx context.Context, docs []*Document) (taken []int, err error) {
	if len(docs) >= largeInsert {
		if err := s.awaitTurn(ctx); err != nil {
			return nil, err
		}
		defer s.insertTurns.Release(1)
	}
	_, err = s.Collection.InsertMany(ctx, docs, options.InsertMany().SetOrdered(false))
	return mongodb.Duplicates(err)
}

func (s *Store) awaitTurn(ctx context.Context) error {
	if s.insertTurns.TryAcquire(1) {
		return nil
	}
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-insertReserve))
		defer cancel()
	}
	return s.insertTurns.Acquire(ctx, 1)
}

// InsertCreated is [Store.InsertNew] for a create, whose single link goes with those of other calls.
func (s *Store) InsertCreated(ctx context.Context, docs []*Document) (taken []int, err error) {
	if len(docs) == 1 {
		return s.singles.insertOne(ctx, docs[0])
	}
	return s.InsertNew(ctx, docs)
}

const (
	// groupWait bounds the wait for the group ahead, so that a distant or frozen member holds up no other.
	groupWait = 10 * time.Millisecond
	// largestGroup keeps a group from waiting its turn among the large inserts.
	largestGroup = largeInsert - 1
)

// groupInserter stores the single links of simultaneous calls in one insert, since a link alone costs
// MongoDB ten times as much as one among many. A link that finds it idle is sent at once.
type groupInserter struct {
	// insert is [Store.InsertNew].
	insert func(ctx context.Context, docs []*Document) (taken []int, err error)
	wait   time.Duration

	mu     sync.Mutex
	newest *insertGroup
}

// insertGroup holds the links that were queued while the group ahead was under way.
type insertGroup struct {
	docs []*Document
	sent bool
	// taken and err are set when done is closed.
	taken []int
	err   error
	done  chan struct{}
}

// insertOne is [Store.InsertNew] for one document. If ctx ends first the document may yet be stored,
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

// stamper hands out stamps that differ within one millisecond.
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
