package store

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/semaphore"
)

const (
	GroupWait, LargeInsert, InsertReserve, StepKeys = groupWait, largeInsert, insertReserve, stepKeys
	MinSharers, RedactedHash, MaxBacklog            = minSharers, redactedHash, maxBacklog
)

func (s *Store) SetStepKeys(keys int) { s.stepKeys = keys }

func (s *Store) InsertTurns() *semaphore.Weighted { return s.insertTurns }

func (s *Store) AwaitTurn(ctx context.Context) error { return s.awaitTurn(ctx) }

func WithInsertTurns(n int64) *Store { return &Store{insertTurns: semaphore.NewWeighted(n)} }

func (s *Store) FirstEntry(ctx context.Context, filter bson.M) (*Entry, error) {
	return s.firstEntry(ctx, filter, byRevision)
}

// InsertSinglesWith replaces how a group of single links is stored, and how long one waits for the group ahead.
func (s *Store) InsertSinglesWith(wait time.Duration, insert func(context.Context, []*Document) ([]int, error)) {
	s.singles.wait, s.singles.insert = wait, insert
}

// NewestSingle returns the link that last joined a group.
func (s *Store) NewestSingle() *Document {
	s.singles.mu.Lock()
	defer s.singles.mu.Unlock()
	return s.singles.newest.docs[len(s.singles.newest.docs)-1]
}

// JoinGroup puts a link in a group, and returns a function that waits for the group's insert.
func (s *Store) JoinGroup(ctx context.Context, doc *Document) (wait func() error) {
	group, _ := s.singles.join(ctx, doc)
	return func() error {
		<-group.done
		return group.err
	}
}
