package disk

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestBulkWritesAreRefusedBeforeSingleOnes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		free, reusable int64
		bulk, single   error
	}{
		{100, 0, nil, nil},
		{99, 0, ErrLow, nil},
		{49, 0, ErrLow, ErrCritical},
		{60, 40, nil, nil},
		{49, 900, ErrLow, nil},
		{24, 900, ErrLow, ErrCritical},
	} {
		g := Guard{mongo: Space{Total: 1000, Reserve: 100, Free: c.free, Reusable: c.reusable}}
		assert.Equal(t, []error{c.bulk, c.single}, []error{g.Room(true), g.Room(false)}, c)
	}
}

func TestTheFullestShardCountsAndASilentServiceRefusesNothing(t *testing.T) {
	t.Parallel()
	cluster := mongoStats{Total: 101 << 30, Used: 2 << 30, Shards: map[string]mongoStats{
		"large": {Total: 100 << 30, Used: 1 << 30}, "small": {Total: 1000, Used: 900, Reusable: 7}, "unknown": {Total: -1, Used: -1},
	}}
	assert.Equal(t, Space{Total: 1000, Free: 100, Reserve: 200, Reusable: 7}, cluster.fullest(0))
	assert.EqualValues(t, 2<<30, cluster.Shards["large"].fullest(0).Reserve)

	g := Guard{mongo: mongoStats{}.fullest(1 << 30)}
	assert.Equal(t, []error{nil, nil, nil}, []error{g.Room(true), g.Room(false), g.Take(1 << 30)})
}

func TestSimultaneousUploadsCountBeforeTheDiskShowsThem(t *testing.T) {
	t.Parallel()
	clock := testenv.NewClock(time.Now())
	g := Guard{opts: Options{Now: clock.Now}, mongo: Space{Total: 1000, Free: 400, Reserve: 100}}
	var taken atomic.Int64
	var uploads sync.WaitGroup
	for range 50 {
		uploads.Go(func() {
			if g.Take(10) == nil {
				taken.Add(10)
			}
		})
	}
	uploads.Wait()
	assert.EqualValues(t, 100, taken.Load())
	clock.Advance(2 * settleTime)
	for range 100 {
		require.NoError(t, g.Take(10), "uploads that never pause get back the room that the disk shows")
		clock.Advance(settleTime / 2)
	}
}

func TestDeletingIsPacedByTheRoomAndNeverStops(t *testing.T) {
	t.Parallel()
	clock := testenv.NewClock(time.Now())
	g := Guard{opts: Options{Now: clock.Now}, mongo: Space{Total: 1000, Free: 80, Reserve: 100}}
	assert.Equal(t, []bool{true, true, false}, []bool{g.MayDelete(10), g.MayDelete(10), g.MayDelete(10)})
	g.mongo.Free = 0
	clock.Advance(settleTime)
	assert.Equal(t, []bool{true, false}, []bool{g.MayDelete(10), g.MayDelete(10)})
}

func TestARealDiskIsMeasured(t *testing.T) {
	t.Parallel()
	db, dir := testenv.Mongo(t), t.TempDir()
	_, err := db.Collection("notes").InsertOne(t.Context(), struct{}{})
	require.NoError(t, err)
	for reserve, want := range map[int64]error{1: nil, 1 << 60: ErrLow} {
		g := NewGuard(db, Options{Reserve: reserve, DataDir: dir, Now: time.Now})
		require.NoError(t, g.Measure(t.Context()))
		assert.Positive(t, g.Mongo().Free)
		assert.Equal(t, []error{want, want, want}, []error{g.Room(true), g.Take(1), g.RoomIn(dir)})
	}
	assert.NoError(t, NewGuard(db, Options{Reserve: 1 << 60}).RoomIn(dir), "a disk that holds neither MongoDB nor the spool")
}
