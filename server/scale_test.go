package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

// smallCollections do not grow with the links, clicks or users, so they stay on one shard.
var smallCollections = []string{
	"backups", "click_backlog", "click_fold", "click_moves", "click_salts", "click_servers", "code_counters", "domainVersions", "imports", "installation",
	"leases", "link_rechecks", "link_tag_changes", "link_word_sets", "moderation_progress", "notices", "patrol_budgets", "patrol_progress", "schemas", "secrets",
}

func TestOnTwoShardsEverythingIsShardedAndALookupReachesOne(t *testing.T) {
	t.Parallel()
	cluster := testenv.Sharded(t)
	in := installOn(t, cluster.URL)
	db := in.db()
	migrate := func() string {
		out, err := in.command("migrate")
		require.NoError(t, err)
		return out
	}
	assert.NotContains(t, migrate(), "Sharding", "a new database is sharded as it is made")

	sharded, err := mongodb.FindAll[struct {
		Name string `bson:"_id"`
	}](t.Context(), db.Client().Database("config").Collection("collections"), bson.M{"unsplittable": bson.M{"$ne": true}})
	require.NoError(t, err)
	whole, err := db.ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	for _, c := range sharded {
		whole = slices.DeleteFunc(whole, func(name string) bool { return db.Name()+"."+name == c.Name })
	}
	assert.Subset(t, smallCollections, whole, "every other collection needs a key in its Schema's ShardKeys")

	// This is how a collection arrives from a replica set: whole, and with data.
	require.NoError(t, db.Collection("link_prefixes").Drop(t.Context()))
	_, err = db.Collection("link_prefixes").InsertOne(t.Context(), bson.M{"_id": "taken"})
	require.NoError(t, err)
	assert.Contains(t, migrate(), "Sharding link_prefixes.")
	assert.NotContains(t, migrate(), "Sharding")

	s := in.server("--embedded-worker=false")
	var shards []*mongo.Database
	for _, node := range cluster.Shards {
		shard := (&installation{t: t, mongoURL: node.DirectURL()}).db()
		require.NoError(t, shard.RunCommand(t.Context(), bson.M{"profile": 2}).Err())
		shards = append(shards, shard)
	}
	reached := map[int]bool{}
	var code string
	for i := range 8 {
		code = fmt.Sprint("spread", i)
		s.mustCreate(vars{"url": "https://example.org/" + code, "alias": code})
		s.awaitStatus("/"+code, http.StatusFound)
		var asked []int
		for n, shard := range shards {
			lookups, err := shard.Collection("system.profile").CountDocuments(t.Context(),
				bson.M{"command.find": "links", "command.filter._id.$in": " " + code, "command.projection.url": 1})
			require.NoError(t, err)
			if lookups > 0 {
				asked, reached[n] = append(asked, n), true
			}
		}
		assert.Len(t, asked, 1, "shards asked for %s", code)
	}
	assert.Len(t, reached, 2, "the links are spread over both")

	in.worker()
	s.awaitVisits(code, 1)
}

func TestAStoppingServerIsNotReadyAndStillServes(t *testing.T) {
	t.Parallel()
	s := migrated(t).server("--drain-delay=5s", "--embedded-worker=false")
	s.mustCreate(vars{"url": "https://example.org/last", "alias": "last"})
	s.awaitStatus("/last", http.StatusFound)

	stopped := make(chan error, 1)
	go func() { stopped <- s.stop() }()
	s.awaitStatus("/readyz", http.StatusServiceUnavailable)
	assert.Equal(t, "https://example.org/last", s.location("last"))
	s.awaitStatus("/healthz", http.StatusOK)
	require.NoError(t, <-stopped)
}

func TestANewServerLoadsABusyLinkBeforeItIsVisited(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	first := in.server("--warm-links=0", "--nearby-reads")
	first.mustCreate(vars{"url": "https://example.org/busy", "alias": "busy"})
	first.awaitStatus("/busy", http.StatusFound)
	require.NoError(t, first.stop())
	_, err := in.db().Collection("links").UpdateByID(t.Context(), " busy", bson.M{"$set": bson.M{"people": 50, "latest": time.Now()}})
	require.NoError(t, err)

	redis := in.redis.Client()
	require.NoError(t, redis.FlushAll(t.Context()).Err())
	in.server("--embedded-worker=false")
	testenv.Eventually(t, "the link is in Redis", func() bool {
		return slices.ContainsFunc(redis.Keys(t.Context(), "link:*").Val(), func(key string) bool { return strings.HasSuffix(key, ": busy") })
	})
}
