package main

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/app"
	"hopline/internal/app/config"
	"hopline/internal/dev/testenv"
)

func TestAnAdminPausesClicksAndTheCommandResumesThemWithoutMongoDB(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server()
	mongo := testenv.Proxy(t, in.mongoURL)
	mongo.Cut()
	command := func(args string) (string, error) {
		return in.command(append(strings.Fields("queues "+args), "--mongo-url", mongo.URL)...)
	}
	testenv.Eventually(t, "the queue can be paused", func() bool { return s.attempt(`pauseQueue(queue: "clicks")`) == "" })
	code := s.mustCreate(vars{"url": "https://example.com/"}).Code
	s.location(code)

	type status struct {
		Name    string
		Paused  bool
		Waiting int
	}
	testenv.Eventually(t, "the batch waits", func() bool {
		return slices.Contains(ask[[]status](s.client, `{ it: queues { name paused waiting } }`, nil), status{"clicks", true, 1})
	})
	assert.Len(t, ask[[]struct{ Pid int }](s.client, `{ it: queueWorkers { pid } }`, nil), 1)
	assert.Contains(t, s.graphql(`{ installationAuditLog { nodes { action } } }`, nil).body, "queue.paused")
	assert.Contains(t, s.attempt(`runJob(queue: "clicks")`), "INVALID")

	for args, want := range map[string]string{"": `clicks +paused +1 `, "workers": "HOST", "failed clicks": "no failed tasks", "run expiry": "queued"} {
		out, err := command(args)
		require.NoError(t, err)
		assert.Regexp(t, want, out)
	}
	for args, want := range map[string]string{"pause": "queues pause QUEUE", "stop clicks": "queues --help", "pause click": "no queue", "retry expiry 1": "no failed task"} {
		_, err := command(args)
		require.ErrorContains(t, err, want)
	}
	offered, err := in.command("__complete", "queues", "resume", "")
	require.NoError(t, err)
	assert.Subset(t, strings.Fields(offered), []string{"clicks", "expiry"})
	_, err = command("resume clicks")
	require.NoError(t, err)
	s.awaitVisits(code, 1)

	in.redis.Kill()
	assert.Equal(t, "UNAVAILABLE", s.refusal(`{ it: queues { name } }`, nil))
}

func TestTheDoctorFindsADroppedIndexAndMigrateBuildsIt(t *testing.T) {
	t.Parallel()
	in := install(t)
	migrate := func() {
		_, err := in.command("migrate")
		require.NoError(t, err)
	}
	migrate()
	require.NoError(t, in.db().Collection("audit").Indexes().DropOne(t.Context(), "workspace_1_createdAt_-1__id_-1"))
	out, err := in.command("doctor", "--base-url=https://go.example.com", "--trusted-proxies=none")
	require.Error(t, err)
	assert.Contains(t, out, "audit has no index")
	assert.Contains(t, out, "HOPLINE_TRUSTED_PROXIES")

	migrate()
	out, err = in.command("doctor")
	require.NoError(t, err)
	assert.Contains(t, out, "all are present")
}

func TestEveryProcessDownloadsTheGeolocationDatabase(t *testing.T) {
	t.Parallel()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, "../internal/visitor/data/dbip-country.mmdb")
	}))
	t.Cleanup(provider.Close)
	in := migrated(t)
	flags := []string{"--geoip-url", provider.URL, "--allow-private-egress", "--embedded-worker=false"}
	opts, workerLog := in.options(config.Worker, flags)
	worker, err := app.NewWorker(opts)
	require.NoError(t, err)
	in.background(worker.Run)
	for _, log := range []*output{in.server(flags...).out, workerLog} {
		testenv.Eventually(t, "the download is in use", func() bool { return strings.Contains(log.String(), "geolocation database is loaded") })
	}
}
