package cache

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/dev/testenv/cluster"
	"hopline/internal/link"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/link/visit"
	"hopline/internal/platform/mongodb"
)

// pinned is a replica whose nearest member is the one that the test chose.
type pinned struct {
	*visit.Nearby
	member *visit.Nearby
	reads  atomic.Int64
}

func (p *pinned) Targets(ctx context.Context, notBefore mongodb.ClusterTime, keys []link.ID) (map[link.ID]link.Target, error) {
	p.reads.Add(1)
	return p.member.Targets(ctx, notBefore, keys)
}

func TestASecondaryThatFallsBehindNeverServesAnOldLinkOrAFalseMiss(t *testing.T) {
	t.Parallel()
	set := testenv.ReplicaSet(t)
	w := &world{t: t, mongoURL: set.URL, redis: testenv.Redis(t)}
	db := w.connect(set.URL)
	require.NoError(t, mongodb.Migrate(t.Context(), db, store.Schema, shortcode.Schema))
	w.store = w.newStore(db, nil)
	w.create("steady", "edited", "later")

	primary, err := set.Primary(t.Context())
	require.NoError(t, err)
	secondary := w.connect(set.Members[slices.IndexFunc(set.Members, func(n *cluster.Node) bool { return n != primary })].DirectURL())
	replica := &pinned{Nearby: visit.NewNearby(db), member: visit.NewNearby(secondary)}
	s := w.serverThrough(set.URL, w.redis.URL)
	s.ReadNearby(replica, testenv.Logger(t))
	s.nearby.timeout = time.Minute
	raiseFloor := func() {
		for range lagSweeps + 2 {
			s.settle()
		}
	}
	raiseFloor()

	assert.Equal(t, oldURL, s.url("steady"))
	assert.Zero(t, s.source.reads.Load(), "the primary is spared")
	s.memory.evictAll()
	asked := replica.reads.Load()
	assert.Equal(t, oldURL, s.url("steady"))
	assert.Greater(t, replica.reads.Load(), asked)
	assert.Empty(t, s.inRedis("steady"), "a secondary's answer fills no Redis")

	// A locked member answers reads and applies no writes.
	require.NoError(t, secondary.Client().Database("admin").RunCommand(t.Context(), bson.D{{Key: "fsync", Value: 1}, {Key: "lock", Value: true}}).Err())
	w.edit("edited")
	w.edit("later")
	w.create("fresh")
	s.follow()
	stale, err := replica.member.Targets(t.Context(), *s.nearby.minTime.Load(), []link.ID{link.Key("", "edited"), link.Key("", "fresh")})
	require.NoError(t, err)
	require.Len(t, stale, 1, "the secondary lacks the new link")
	require.Equal(t, oldURL, stale[link.Key("", "edited")].URL, "and the edit")

	assert.Equal(t, newURL, s.url("edited"), "a link just edited is read from the primary")
	assert.Equal(t, oldURL, s.url("fresh"), "a miss is confirmed there")
	assert.Nil(t, s.get(strings.Repeat("x", 7)))

	raiseFloor()
	require.False(t, s.nearby.recent.has(link.Key("", "later")), "the edit is no longer recent")
	s.nearby.timeout = nearbyTimeout
	assert.Equal(t, newURL, s.url("later"), "a member that is behind minTime is passed over")
}
