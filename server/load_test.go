package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/click"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

const (
	loadedLinks = 10_000
	wrkScript   = `
local codes = {"%s"}
request = function() return wrk.format("GET", "/" .. codes[math.random(#codes)]) end
`
)

func TestUnderLoadClicksCountedEqualRedirectsServed(t *testing.T) {
	if _, err := exec.LookPath("wrk"); err != nil {
		t.Skip("this test makes its load with wrk, which is not on PATH")
	}
	in := install(t)
	// The name tells the server's queries from the worker's.
	s := in.server(noWorker, "--mongo-url", testenv.WithOptions(t, in.mongoURL, "appName", "loaded"))
	batches := relay(in)

	var codes []string
	for _, result := range s.createAll(slices.Repeat([]string{"https://example.com/landing"}, loadedLinks)) {
		codes = append(codes, result.Link.Code)
	}
	script := filepath.Join(t.TempDir(), "visits.lua")
	require.NoError(t, os.WriteFile(script, fmt.Appendf(nil, wrkScript, strings.Join(codes, `","`)), 0o600))

	// HEAD warms a link without counting.
	const warmers = 50
	atOnce(warmers, func(first int) bool {
		for i := first; i < len(codes); i += warmers {
			s.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodHead, "/"+codes[i], nil))
		}
		return true
	})
	lookups := watchLookups(in)

	var served int
	for _, deliveries := range []int64{1, 2} {
		batches.deliveries.Store(deliveries)
		redirects := load(t, s, script)
		t.Logf("%d redirects, each batch delivered %d times", redirects, deliveries)
		served += redirects
		assert.Equal(t, served, s.settledClicks())
	}
	assert.Positive(t, batches.repeated.Load())
	assert.Zero(t, lookups())

	s.get("/unknown")
	assert.Positive(t, lookups(), "a lookup would have been seen")
}

// load runs wrk for 10 s and returns how many redirects were served. They are counted at the
// server, because wrk leaves out those in flight at its end.
func load(t *testing.T, s *server, script string) int {
	t.Helper()
	var requests, redirects atomic.Int64
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if s.ServeHTTP(w, r); w.Header().Get("Location") != "" {
			redirects.Add(1)
		}
	}))
	report, err := exec.CommandContext(t.Context(), "wrk", "-t1", "-c64", "-d10s", "-s", script,
		"-H", "User-Agent: "+firefox, "-H", "Referer: https://example.org/", front.URL).CombinedOutput()
	front.Close()

	require.NoError(t, err, "%s", report)
	require.Positive(t, redirects.Load())
	require.Equal(t, requests.Load(), redirects.Load())
	return int(redirects.Load())
}

// settledClicks returns the workspace's clicks once every one so far is in the figures.
func (c *client) settledClicks() int {
	c.t.Helper()
	var got struct {
		AsOf   time.Time
		Clicks int
	}
	since := time.Now()
	testenv.Eventually(c.t, "the statistics catch up", func() bool {
		time.Sleep(200 * time.Millisecond)
		code, _ := c.try(`{ stats { asOf clicks } }`, nil, &struct{ Stats any }{&got})
		return code == "" && got.AsOf.After(since)
	})
	return got.Clicks
}

// batchRelay carries click batches from an installation's Redis to a worker on another.
type batchRelay struct{ deliveries, repeated atomic.Int64 }

func relay(in *installation) *batchRelay {
	connect := func(url string) *queue.Queue {
		q, err := queue.Connect(url)
		require.NoError(in.t, err)
		in.t.Cleanup(func() { _ = q.Close() })
		return q
	}
	other := testenv.Redis(in.t)
	from, to := connect(in.redis.URL), connect(other.URL)
	in.worker("--redis-url", other.URL)

	var r batchRelay
	job := queue.Job{Name: click.JobName, Run: func(ctx context.Context, batch []byte) error {
		for i := range r.deliveries.Load() {
			if err := to.Enqueue(ctx, click.JobName, rand.Text(), batch); err != nil {
				return err
			}
			r.repeated.Add(i)
		}
		return nil
	}}
	in.background(func(ctx context.Context) error { return from.Work(ctx, new(wake.Stream), testenv.Logger(in.t), job) })
	return &r
}

// watchLookups returns a count of the loaded server's lookups that have left its memory.
// It empties Redis, so that each of those goes on to MongoDB, whose profiler sees it.
func watchLookups(in *installation) func() int64 {
	ctx, stores := in.t.Context(), in.profilable()
	require.NoError(in.t, in.redis.Client().FlushAll(ctx).Err())
	for _, db := range stores {
		require.NoError(in.t, db.RunCommand(ctx, bson.D{{Key: "profile", Value: 1}, {Key: "filter", Value: bson.M{
			"appName": "loaded", "command.find": "links", "command.filter._id": bson.M{"$exists": true},
		}}}).Err())
	}
	return func() (total int64) {
		for _, db := range stores {
			finds, err := db.Collection("system.profile").CountDocuments(ctx, bson.M{})
			require.NoError(in.t, err)
			total += finds
		}
		return total
	}
}

// profilable returns the database, or its part on each shard, since a router has no profiler.
func (in *installation) profilable() (parts []*mongo.Database) {
	db := in.db()
	shards, err := mongodb.FindAll[struct{ Host string }](in.t.Context(), db.Client().Database("config").Collection("shards"), bson.M{})
	require.NoError(in.t, err)
	if len(shards) == 0 {
		return []*mongo.Database{db}
	}
	for _, shard := range shards {
		set, hosts, _ := strings.Cut(shard.Host, "/")
		parts = append(parts, (&installation{t: in.t, mongoURL: "mongodb://" + hosts + "/" + db.Name() + "?replicaSet=" + set}).db())
	}
	return parts
}
