package mongodb_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestALeaseHasOneHolderAtATime(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	var inside, done atomic.Int32
	var contending sync.WaitGroup
	for range 5 {
		contending.Go(func() {
			assert.NoError(t, mongodb.WithLease(t.Context(), db, "fold", func(ctx context.Context) error {
				assert.EqualValues(t, 1, inside.Add(1))
				defer inside.Add(-1)
				done.Add(1)
				return mongodb.Pause(ctx, 30*time.Millisecond)
			}))
		})
	}
	contending.Wait()
	assert.EqualValues(t, 5, done.Load())
}

func TestADeadHoldersLeaseIsWaitedOut(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	until := time.Now().Add(time.Second).Truncate(time.Millisecond)
	_, err := db.Collection("leases").InsertOne(t.Context(), bson.M{"_id": "fold", "holder": "dead", "until": until})
	require.NoError(t, err)

	var began time.Time
	require.NoError(t, mongodb.WithLease(t.Context(), db, "fold", func(context.Context) error {
		began = time.Now()
		return nil
	}))
	assert.True(t, began.After(until))
}

func TestWorkIsStoppedWhenItsLeaseIsLost(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	leases := db.Collection("leases")

	err := mongodb.WithLease(t.Context(), db, "fold", func(ctx context.Context) error {
		_, err := leases.UpdateByID(ctx, "fold", bson.M{"$set": bson.M{"holder": "other", "until": time.Now().Add(time.Hour)}})
		require.NoError(t, err)
		return mongodb.Pause(ctx, 30*time.Second)
	})

	assert.ErrorContains(t, err, "lost the fold lease")
	assert.NoError(t, leases.FindOne(t.Context(), bson.M{"holder": "other"}).Err(), "the new holder keeps it")
}

func TestWaitingForALeaseEndsWithItsContext(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	err := mongodb.WithLease(t.Context(), db, "fold", func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
		defer cancel()
		return mongodb.WithLease(ctx, db, "fold", func(context.Context) error { return nil })
	})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAHolderThatWasPausedSendsNoFurtherWrite(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	things := db.Collection("things")
	require.NoError(t, mongodb.WithLease(t.Context(), db, "fold", func(ctx context.Context) error {
		require.NoError(t, mongodb.TryLease(ctx, db, "fold", func(context.Context) error { return errors.New("it is held") }))
		mongodb.AgeLease(ctx)
		assert.Error(t, mongodb.InsertMissing(ctx, things, []bson.M{{"_id": 1}}))
		return nil
	}))
	count, err := things.CountDocuments(t.Context(), bson.M{})
	require.NoError(t, err)
	assert.Zero(t, count)
}
