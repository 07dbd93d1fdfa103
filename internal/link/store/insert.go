package store

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

const (
	// stepKeys bounds the index keys of an insert, and so how long it holds a turn and how much a timeout
	// leaves in doubt. A call of ordinary links has fewer, and as one insert costs MongoDB a fifth less than as four.
	stepKeys = 50_000
	// largeInsert is the size from which an insert waits its turn.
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

// InsertCreated is [Store.insertNew] for a create, whose single link goes with those of other calls.
func (s *Store) InsertCreated(ctx context.Context, docs []*Document) (taken []int, err error) {
	if len(docs) == 1 {
		return s.singles.insertOne(ctx, docs[0])
	}
	return s.InsertNew(ctx, docs)
}
