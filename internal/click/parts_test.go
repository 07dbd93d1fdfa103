package click_test

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
)

// store stores one batch, with one click on each of that many links of each workspace.
func store(t *testing.T, inbox *click.Inbox, at time.Time, links map[auth.WorkspaceID]int) {
	var packer click.Packer
	for workspace, n := range links {
		for i := range n {
			packer.Add(&click.Click{At: at.UnixMilli(), Workspace: workspace, Link: link.Key(string(workspace), fmt.Sprint(i))})
		}
	}
	var id spool.BatchID
	rand.Read(id[:])
	require.NoError(t, inbox.Store(t.Context(), id, &packer))
}

func TestEachClickIsInOnePartOfItsLinkAndThenOneOfItsWorkspace(t *testing.T) {
	t.Parallel()
	db := testenv.MigratedMongo(t, click.Schema)
	inbox := click.NewInbox(db, time.Now)
	store(t, inbox, time.Now(), map[auth.WorkspaceID]int{"large": 100, "small": 99})

	for _, c := range []struct {
		lane      click.Lane
		workspace auth.WorkspaceID
		clicks    int
	}{{click.Quiet, "small", 99}, {click.Busy, "large", 100}} {
		for _, ofLinks := range []bool{true, false} {
			shares, err := inbox.Ready(t.Context(), c.lane, 0, true)
			require.NoError(t, err)
			seen := map[link.ID]bool{}
			for partition, share := range shares {
				require.Equal(t, ofLinks, partition.OfLinks())
				if ofLinks {
					_, err = inbox.Load(t.Context(), click.Share{Partition: click.PartitionOfWorkspace(c.workspace), Lane: c.lane, Batches: share.Batches})
					require.ErrorIs(t, err, click.ErrNotReady)
				}
				clicks, err := inbox.Load(t.Context(), share)
				require.NoError(t, err)
				for one := range clicks.All {
					require.Equal(t, c.workspace, one.Workspace)
					require.False(t, seen[one.Link])
					seen[one.Link] = true
				}
				require.NoError(t, inbox.MarkFolded(t.Context(), share))
				_, err = inbox.Load(t.Context(), share)
				require.ErrorIs(t, err, click.ErrFolded)
			}
			assert.Len(t, seen, c.clicks)
		}
	}

	var left bson.M
	require.NoError(t, db.Collection("click_batches").FindOne(t.Context(), bson.M{}).Decode(&left))
	assert.Equal(t, []string{"_id"}, slices.Collect(maps.Keys(left)))
}

func TestALargeBatchWaitsForOthersOnlyWhileClicksKeepComing(t *testing.T) {
	t.Parallel()
	db, clock := testenv.MigratedMongo(t, click.Schema), testenv.NewClock(time.Now())
	inbox, batches := click.NewInbox(db, clock.Now), db.Collection("click_batches")
	ready := func(lane click.Lane) bool {
		shares, err := inbox.Ready(t.Context(), lane, 0, false)
		require.NoError(t, err)
		return len(shares) > 0
	}
	dueIn := func(wait time.Duration) {
		_, err := batches.UpdateMany(t.Context(), bson.M{}, bson.M{"$set": bson.M{"busy.due": time.Now().Add(wait)}})
		require.NoError(t, err)
	}
	stored := time.Now()
	store(t, inbox, clock.Now(), map[auth.WorkspaceID]int{"large": 7000, "small": 1})
	raw, err := batches.FindOne(t.Context(), bson.M{}).Raw()
	require.NoError(t, err)
	due := raw.Lookup("busy", "due").Time()
	assert.True(t, due.Equal(due.Truncate(16*time.Second)) && due.After(stored), "it is due at the end of the longest period, not at %s", due)
	assert.True(t, ready(click.Quiet), "the other workspace's click does not wait")

	dueIn(15 * time.Second)
	assert.False(t, ready(click.Busy))
	dueIn(0)
	assert.True(t, ready(click.Busy))
	dueIn(time.Hour)
	assert.True(t, ready(click.Busy), "only a clock that is ahead sets such a time")
	dueIn(15 * time.Second)
	clock.Advance(4 * time.Second)
	assert.True(t, ready(click.Busy), "no later batch has begun")
}
