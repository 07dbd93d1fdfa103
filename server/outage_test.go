package main

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/app"
	"hopline/internal/app/config"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestProcessesStartWithMongoDBDownAndRecover(t *testing.T) {
	t.Parallel()
	in := install(t)
	mongo := testenv.Proxy(t, in.mongoURL)
	mongo.Cut()
	s, worker := in.launch(noWorker, "--mongo-url", mongo.URL), in.worker("--mongo-url", mongo.URL)

	for _, c := range []*client{s.client, newClient(t, "http://"+s.OpsAddr(), ""), worker} {
		assert.Equal(t, http.StatusOK, c.get("/healthz").status)
		assert.Equal(t, http.StatusServiceUnavailable, c.get("/readyz").status)
	}
	visit := s.get("/sale")
	assert.Equal(t, http.StatusServiceUnavailable, visit.status)
	assert.NotEmpty(t, visit.header.Get("Retry-After"))
	code, _ := s.try(createLink, vars{"input": vars{"url": "https://example.com/"}}, nil)
	assert.Equal(t, "UNAVAILABLE", code)
	assert.Equal(t, http.StatusServiceUnavailable, s.shorten().status)
	testenv.Eventually(t, "the server says why", func() bool { return strings.Contains(s.out.String(), "waiting for MongoDB") })
	assert.NoError(t, in.launch("--mongo-url", mongo.URL).stop(), "stopping while waiting is no failure")

	mongo.Restore()
	s.awaitStatus("/readyz", http.StatusOK)
	worker.awaitStatus("/readyz", http.StatusOK)
	s.mustCreate(vars{"url": "https://example.com/", "alias": "sale"})
	s.location("sale")
	assert.Equal(t, 1, s.awaitVisits("sale", 1).Clicks)
}

func TestAServerStartsWithRedisDownAndLosesNoClick(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	in.redis.Kill()
	s := in.server()

	created := s.mustCreate(vars{"url": "https://example.com/"})
	s.location(created.Code)
	assert.Equal(t, http.StatusNotFound, s.get("/unknown").status)

	in.redis.Start()
	assert.Equal(t, 1, s.awaitVisits(created.Code, 1).Clicks)
}

func TestWithMongoDBFrozenOnlyCachedLinksWork(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	mongo := testenv.Proxy(t, in.mongoURL)
	s := in.server("--mongo-url", mongo.URL)
	cached := s.mustCreate(vars{"url": "https://example.com/"})
	s.location(cached.Code)

	mongo.Freeze()
	s.location(cached.Code)
	assert.Equal(t, http.StatusServiceUnavailable, s.get("/unknown").status)
	assert.Equal(t, http.StatusOK, s.get("/readyz").status)
	operations := []string{`mutation { createLink(input: {url: "example.com"}) { reused } }`, `{ links { totalCount } }`, `{ stats { clicks } }`}
	assert.Equal(t, map[string]int{"UNAVAILABLE": 3}, atOnce(3, func(i int) string {
		code, _ := s.try(operations[i], nil, nil)
		return code
	}))

	mongo.Restore()
	s.awaitStatus("/unknown", http.StatusNotFound)
	assert.Equal(t, 2, s.awaitVisits(cached.Code, 2).Clicks)
}

func TestAStopStoresTheLastClicksOrSaysThatItCouldNot(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	vanishing := in.server(noWorker)
	code := vanishing.mustCreate(vars{"url": "https://example.com/"}).Code
	vanishing.location(code)
	require.NoError(t, vanishing.stop())

	mongo, folder := testenv.Proxy(t, in.mongoURL), t.TempDir()
	cutOff := in.server(noWorker, "--mongo-url", mongo.URL, "--data-dir", folder)
	cutOff.location(code)
	mongo.Cut()
	require.ErrorContains(t, cutOff.stop(), "clicks stay in the spool")

	require.NoError(t, in.redis.Client().FlushAll(t.Context()).Err())
	assert.Equal(t, 2, in.server("--data-dir", folder).awaitVisits(code, 2).Clicks)
}

func TestWhatWaitingCannotCureStopsTheStart(t *testing.T) {
	t.Parallel()
	in := install(t)
	run := func(flags ...string) error {
		opts, _ := in.options(config.Server, flags)
		s, err := app.NewServer(opts)
		require.NoError(t, err)
		return s.Run(t.Context())
	}
	assert.ErrorContains(t, run("--blocklists=missing.txt"), "HOPLINE_BLOCKLISTS")
	assert.ErrorContains(t, run("--geoip-db=testdata/clicks.json"), "HOPLINE_GEOIP_DB")

	wrong, err := url.Parse(in.mongoURL)
	require.NoError(t, err)
	wrong.User = url.UserPassword("nobody", "hunter2")
	err = run("--mongo-url", wrong.String())
	require.ErrorContains(t, err, "refused the user in HOPLINE_MONGO_URL")
	assert.NotContains(t, err.Error(), "hunter2")

	db := in.db()
	_, err = db.Collection("schemas").InsertOne(t.Context(), bson.M{"_id": "link", "version": 1000})
	require.NoError(t, err)
	assert.ErrorIs(t, run(), mongodb.ErrNewerSchema)
	collections, err := db.ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	assert.Equal(t, []string{"schemas"}, collections, "nothing is written before the migration")
}
