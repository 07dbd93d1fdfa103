package wake

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

const (
	// SlowPoll is the usual longest wait of a loop that the stream wakes.
	SlowPoll = 10 * time.Second

	// checkEvery is how often an open stream must show that it works, and a closed one is opened again.
	checkEvery = time.Second
	// callTimeout is how long a silent MongoDB goes unnoticed.
	callTimeout = 2 * checkEvery
	// maxEvents is the most events between two checks. Past that, polling costs less than the stream.
	maxEvents = 100
)

var errSharded = errors.New("the database is sharded")

// Topic selects the writes to one collection.
type Topic struct {
	Collection string
	// Field, unless it is empty, leaves out the updates that do not change this top-level field.
	// All topics of one collection must have the same.
	Field string
}

// Stream is a MongoDB change stream that wakes the loops of one process.
//
// It is open only while it can be relied on to report a write at once. It is closed while MongoDB
// does not answer, after a failover, during a burst of writes, and always on a sharded cluster,
// where a change stream can lag by 10 s. The loops then poll at their full rate.
// The zero Stream is closed until [Stream.Run] opens it.
type Stream struct {
	open atomic.Bool

	mu      sync.Mutex
	signals map[string][]*Signal // By collection.
	filters bson.A
}

// Subscribe returns a signal that every write in the topics wakes, whichever process makes it.
// A subscription lasts as long as the stream.
func (s *Stream) Subscribe(topics ...Topic) *Signal {
	signal := NewSignal()
	signal.stream = s
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.signals == nil {
		s.signals = map[string][]*Signal{}
	}
	for _, topic := range topics {
		if s.signals[topic.Collection] == nil {
			s.filters = append(s.filters, topic.filter())
			s.open.Store(false) // The cursor does not cover this collection, so it must be replaced.
		}
		s.signals[topic.Collection] = append(s.signals[topic.Collection], signal)
	}
	return signal
}

func (t Topic) filter() bson.M {
	filter := bson.M{"ns.coll": t.Collection}
	if t.Field != "" {
		filter["$or"] = bson.A{
			bson.M{"operationType": bson.M{"$ne": "update"}},
			bson.M{"updateDescription.updatedFields." + t.Field: bson.M{"$exists": true}},
		}
	}
	return filter
}

// Run keeps the stream open on db whenever it can, until ctx ends.
func (s *Stream) Run(ctx context.Context, db *mongo.Database, logger *slog.Logger) {
	outage := mongodb.Outage{Log: logger, Began: "cannot watch MongoDB for changes; polling it instead", Ended: "watching MongoDB for changes again"}
	for mongodb.Pause(ctx, checkEvery) == nil {
		err := s.watch(ctx, db, func() { outage.Report(ctx, nil) })
		if errors.Is(err, errSharded) {
			return
		}
		outage.Report(ctx, err)
	}
}

// watch opens a cursor and follows it until it fails or must be replaced. The cursor starts at the
// present. No resume token is needed, because every loop polls once more after it has opened.
func (s *Stream) watch(ctx context.Context, db *mongo.Database, opened func()) error {
	election, err := currentElection(ctx, db)
	s.mu.Lock()
	filters := s.filters
	s.mu.Unlock()
	if err != nil || len(filters) == 0 {
		return err
	}
	opening, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	cursor, err := db.Watch(opening,
		bson.A{bson.M{"$match": bson.M{"$or": filters}}, bson.M{"$project": bson.M{"ns.coll": 1}}},
		options.ChangeStream().SetMaxAwaitTime(checkEvery).SetBatchSize(maxEvents+1))
	if err != nil {
		return fmt.Errorf("open a change stream: %w", err)
	}
	defer func() {
		s.cover(nil)
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkEvery)
		defer cancel()
		_ = cursor.Close(closing) // MongoDB drops an abandoned cursor by itself.
	}()
	s.cover(filters)
	opened()

	for s.open.Load() {
		if events, err := s.dispatch(ctx, cursor); err != nil || events > maxEvents {
			return err
		}
		// A cursor stays on a primary that has stepped down, and that member may fall behind.
		if current, err := currentElection(ctx, db); err != nil || current != election {
			return err
		}
	}
	return nil
}

// dispatch wakes the subscribers of each event until the next check is due, and counts the events.
func (s *Stream) dispatch(ctx context.Context, cursor *mongo.ChangeStream) (events int, err error) {
	for began := time.Now(); time.Since(began) < checkEvery/2 && events <= maxEvents; {
		reading, cancel := context.WithTimeout(ctx, callTimeout)
		found := cursor.TryNext(reading)
		cancel()
		if !found && (cursor.Err() != nil || cursor.ID() == 0) {
			return events, errors.Join(errors.New("the change stream has ended"), cursor.Err())
		}
		if found {
			events++
			collection, _ := cursor.Current.Lookup("ns", "coll").StringValueOK()
			s.mu.Lock()
			wakeAll(s.signals[collection])
			s.mu.Unlock()
		}
	}
	return events, nil
}

// cover records the filters of the cursor, or nil when there is none, and wakes every loop, since
// any may have missed a write. The stream is open only if the filters include every subscription.
func (s *Stream) cover(filters bson.A) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open.Store(len(filters) == len(s.filters))
	for _, signals := range s.signals {
		wakeAll(signals)
	}
}

func wakeAll(signals []*Signal) {
	for _, signal := range signals {
		signal.Wake()
	}
}

// currentElection returns an id that changes with each new primary, or errSharded.
func currentElection(ctx context.Context, db *mongo.Database) (bson.ObjectID, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var hello struct {
		Election bson.ObjectID `bson:"electionId"`
		Message  string        `bson:"msg"`
	}
	if err := db.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil {
		return hello.Election, fmt.Errorf("ask MongoDB for its primary: %w", err)
	}
	if hello.Message == "isdbgrid" {
		return hello.Election, errSharded
	}
	return hello.Election, nil
}
