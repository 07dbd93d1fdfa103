package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheFoldRestsOnlyWhileClicksKeepComing(t *testing.T) {
	db, clock := testenv.Mongo(t), testenv.NewClock(time.Now().Truncate(time.Second))
	l := New(db, Options{Inbox: click.NewInbox(db, clock.Now), Now: clock.Now})
	_, err := l.state.InsertOne(t.Context(), struct {
		ID    string `bson:"_id"`
		Round round  `bson:",inline"`
	}{stateID, round{Number: 1, Done: true, RestUntil: clock.Now().Add(longestRest)}})
	require.NoError(t, err)
	arrive := func(id byte) { require.NoError(t, l.Inbox.Store(t.Context(), spool.BatchID{id}, &click.Packer{})) }
	waitAfter := func(passed time.Duration) time.Duration {
		clock.Advance(passed)
		wait, err := l.untilDue(t.Context())
		require.NoError(t, err)
		return wait
	}

	assert.Equal(t, untilNextBatch, waitAfter(0), "with nothing to fold")
	arrive(1)
	assert.Equal(t, time.Second, waitAfter(idleAfter-time.Second))
	arrive(2)
	assert.Equal(t, idleAfter-time.Second, waitAfter(time.Second), "a new batch prolongs the rest")
	assert.Zero(t, waitAfter(idleAfter-time.Second), "being idle ends it")

	clock.Advance(time.Hour)
	arrive(3)
	assert.Positive(t, waitAfter(0))
	_, err = l.state.UpdateByID(t.Context(), stateID, bson.M{"$set": bson.M{"restUntil": time.Now()}})
	require.NoError(t, err)
	assert.Zero(t, waitAfter(0), "and so does its limit")
}
