package wake

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// waited returns how long one wait takes on the fake clock of a synctest bubble.
func waited(t *testing.T, s *Signal) time.Duration {
	began := time.Now()
	require.NoError(t, s.Wait(t.Context(), time.Second, time.Minute))
	return time.Since(began)
}

func TestALoopSlowsDownUntilItIsWoken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSignal()
		assert.Equal(t, time.Second, waited(t, s))
		time.Sleep(39 * time.Second)
		assert.Equal(t, 10*time.Second, waited(t, s))
		time.Sleep(time.Hour)
		assert.Equal(t, time.Minute, waited(t, s))

		time.AfterFunc(5*time.Second, s.Wake)
		assert.Equal(t, 5*time.Second, waited(t, s))
		assert.Equal(t, time.Second, waited(t, s))
	})
}

func TestAWakeBeforeTheWaitIsKeptButDoesNotRaiseTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSignal()
		time.Sleep(time.Hour)
		s.Wake()
		s.Wake()
		assert.Equal(t, time.Second, waited(t, s))
	})
}

func TestALoopKeepsItsFullRateWhileTheStreamIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stream Stream
		s := stream.Subscribe(Topic{Collection: "notes"})
		time.Sleep(time.Hour)
		assert.Equal(t, time.Second, waited(t, s))

		stream.cover(stream.filters)
		waited(t, s)
		time.Sleep(time.Hour)
		assert.Equal(t, time.Minute, waited(t, s))

		time.AfterFunc(5*time.Second, func() { stream.cover(nil) })
		assert.Equal(t, 5*time.Second, waited(t, s), "a sleeping loop hears that the stream has closed")
	})
}

func connect(t *testing.T, url string) *mongo.Database {
	db, err := mongodb.Connect(url)
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = db.Client().Disconnect(ctx)
	})
	return db
}

func run(t *testing.T, s *Stream, db *mongo.Database) {
	var running sync.WaitGroup
	running.Go(func() { s.Run(t.Context(), db, testenv.Logger(t)) })
	t.Cleanup(running.Wait)
}

// woken reports whether the signal has been woken since the last call.
func woken(s *Signal) bool {
	select {
	case <-s.woken:
		return true
	default:
		return false
	}
}

// probe finds out whether a write wakes a signal. After the write it inserts into "marker", and
// waits for that later event. It tries again if the stream closed meanwhile, since that wakes every
// signal, as the one of the collection "unused" shows.
type probe struct {
	t              *testing.T
	stream         *Stream
	db             *mongo.Database
	marker, unused *Signal
}

func newProbe(t *testing.T, url string) *probe {
	p := &probe{t: t, stream: new(Stream), db: connect(t, url)}
	p.marker, p.unused = p.stream.Subscribe(Topic{Collection: "marker"}), p.stream.Subscribe(Topic{Collection: "unused"})
	run(t, p.stream, p.db)
	return p
}

// take reads the signals between two of the stream's steps.
func (p *probe) take(s *Signal) (open, subject, unused bool) {
	p.stream.mu.Lock()
	defer p.stream.mu.Unlock()
	woken(p.marker)
	return p.stream.open.Load(), woken(s), woken(p.unused)
}

func (p *probe) wakes(s *Signal, write func() error) (result bool) {
	p.t.Helper()
	testenv.Eventually(p.t, "the stream stays open during a write", func() bool {
		if open, _, _ := p.take(s); !open || write() != nil || p.insert("marker")() != nil {
			return false
		}
		testenv.Eventually(p.t, "the marker's event", func() bool { return woken(p.marker) })
		_, subject, closed := p.take(s)
		result = subject
		return !closed
	})
	return result
}

func (p *probe) insert(collection string) func() error {
	return func() error {
		_, err := p.db.Collection(collection).InsertOne(p.t.Context(), bson.M{"revision": 1})
		return err
	}
}

func TestOnlyTheWritesOfATopicWakeItsSubscribers(t *testing.T) {
	t.Parallel()
	p := newProbe(t, testenv.MongoURL(t))
	testenv.Eventually(t, "the stream opens", p.stream.open.Load)
	s := p.stream.Subscribe(Topic{Collection: "notes", Field: "revision"})
	ctx, notes := t.Context(), p.db.Collection("notes")
	update := func(change any) func() error {
		return func() error {
			_, err := notes.UpdateOne(ctx, bson.M{}, change)
			return err
		}
	}

	assert.True(t, p.wakes(s, p.insert("notes")), "an insert, although the subscription came after the stream opened")
	assert.False(t, p.wakes(s, p.insert("others")), "another collection")
	assert.False(t, p.wakes(s, update(bson.M{"$inc": bson.M{"views": 1}})), "another field")
	assert.True(t, p.wakes(s, update(bson.M{"$inc": bson.M{"revision": 1}})), "the field")
	assert.True(t, p.wakes(s, update(bson.A{bson.M{"$replaceWith": bson.M{"_id": "$_id", "revision": bson.M{"$add": bson.A{"$revision", 1}}}}})), "a pipeline")
	assert.True(t, p.wakes(s, func() error {
		return mongodb.Transact(ctx, p.db, func(ctx context.Context) error {
			_, err := notes.InsertOne(ctx, bson.M{})
			return err
		})
	}), "a transaction")
}

func TestTheStreamClosesWhileMongoDBIsAwayAndOpensAgain(t *testing.T) {
	t.Parallel()
	proxy := testenv.Proxy(t, testenv.MongoURL(t))
	p := newProbe(t, proxy.URL)
	s := p.stream.Subscribe(Topic{Collection: "notes"})
	for _, fail := range []func(){proxy.Freeze, proxy.Cut} {
		require.True(t, p.wakes(s, p.insert("notes")))
		fail()
		testenv.Eventually(t, "the stream closes", func() bool { return !p.stream.open.Load() })
		proxy.Restore()
	}
	require.True(t, p.wakes(s, p.insert("notes")))
}

func TestTheStreamOutlivesItsDatabase(t *testing.T) {
	t.Parallel()
	p := newProbe(t, testenv.MongoURL(t))
	s := p.stream.Subscribe(Topic{Collection: "notes"})
	require.True(t, p.wakes(s, p.insert("notes")))
	require.NoError(t, p.db.Drop(t.Context()))
	require.True(t, p.wakes(s, p.insert("notes")))
}

func TestABurstOfWritesClosesTheStreamForAWhile(t *testing.T) {
	t.Parallel()
	p := newProbe(t, testenv.MongoURL(t))
	s := p.stream.Subscribe(Topic{Collection: "notes"})
	require.True(t, p.wakes(s, p.insert("notes")))

	burst := make([]bson.M, 5*maxEvents)
	for i := range burst {
		burst[i] = bson.M{}
	}
	testenv.Eventually(t, "a burst wakes every loop", func() bool {
		_, err := p.db.Collection("notes").InsertMany(t.Context(), burst)
		require.NoError(t, err)
		return woken(p.unused)
	})
	require.True(t, p.wakes(s, p.insert("notes")))
}
