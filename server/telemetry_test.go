package main

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/telemetry/tracetest"
)

// seriesIn returns the value of one series of a scrape, or -1 if it is not there.
func seriesIn(scrape, series string) float64 {
	_, rest, _ := strings.Cut(scrape, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return -1
	}
	return value
}

func (s *server) awaitSeries(series string, want float64) {
	s.t.Helper()
	testenv.Eventually(s.t, series, func() bool { return seriesIn(s.metrics(), series) == want })
}

func TestMetricsFollowWhatTheServerDoes(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	code := s.mustCreate(vars{"url": "https://example.com/", "alias": "counted"}).Code
	for range 3 {
		s.location(code)
	}
	s.get("/nothing")
	s.graphql(`{ noSuchField }`, nil)

	s.awaitSeries("hopline_clicks_stored_total", 3)
	s.awaitSeries("hopline_key_pool_codes", 100)
	s.awaitSeries("hopline_analytics_lag_seconds", 0)
	s.awaitSeries("hopline_spool_oldest_seconds", 0)
	s.awaitSeries(`hopline_job_period_seconds{queue="key-pool"}`, 5)
	got := s.metrics()
	for series, want := range map[string]float64{
		`hopline_http_requests_total{route="redirect",status="302"}`:    3,
		`hopline_http_requests_total{route="redirect",status="404"}`:    1,
		`hopline_http_request_duration_seconds_count{route="redirect"}`: 4,
		`hopline_shorten_duration_seconds_count`:                        1,
		`hopline_graphql_operations_total{outcome="ok"}`:                1,
		`hopline_graphql_operations_total{outcome="refused"}`:           1,
		`hopline_clicks_recorded_total`:                                 3,
		`hopline_clicks_dropped_total`:                                  0,
		`hopline_key_pool_target_codes`:                                 100,
		`hopline_disk_reserve_bytes{disk="mongodb"}`:                    1 << 20,
		`hopline_disk_reserve_bytes{disk="data"}`:                       1 << 20,
		`hopline_spool_limit_bytes`:                                     1 << 30,
	} {
		assert.InDelta(t, want, seriesIn(got, series), 0, series)
	}
	byLevel := func(level string) float64 { return seriesIn(got, `hopline_lookups_total{level="`+level+`"}`) }
	assert.InDelta(t, 4, byLevel("memory")+byLevel("redis")+byLevel("mongodb"), 0)
	assert.GreaterOrEqual(t, byLevel("mongodb"), 2.0)
	assert.Positive(t, seriesIn(got, `hopline_job_last_success_timestamp_seconds{queue="key-pool"}`))
	assert.NotContains(t, got, `"`+code)
}

func TestMetricsSayWhichStoreIsDown(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	mongo := testenv.Proxy(t, in.mongoURL)
	s := in.server(noWorker, "--mongo-url", mongo.URL)
	s.awaitSeries(`hopline_store_up{store="mongodb"}`, 1)

	mongo.Freeze()
	defer mongo.Restore()
	s.graphql(createLink, vars{"input": vars{"url": "https://example.com/"}})
	got := s.metrics()
	assert.Zero(t, seriesIn(got, `hopline_store_up{store="mongodb"}`))
	assert.NotContains(t, got, "hopline_analytics_lag_seconds")
	// The guard refuses if it has to ask MongoDB about the key.
	assert.InDelta(t, 1, seriesIn(got, `hopline_graphql_operations_total{outcome="failed"}`)+
		seriesIn(got, `hopline_http_requests_total{route="graphql",status="503"}`), 0)

	mongo.Restore()
	in.redis.Kill()
	s.awaitSeries(`hopline_store_up{store="redis"}`, 0)
	s.awaitSeries(`hopline_store_up{store="mongodb"}`, 1)
}

// It is not parallel, because OpenTelemetry reads the environment of the whole process.
func TestATraceFollowsAnOperationThroughTheStoresAndItsTask(t *testing.T) {
	collector, in := tracetest.NewCollector(t), migrated(t)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "100")
	s := in.server(noWorker, "--trace-redirects=1", "--trusted-proxies=127.0.0.1", "--expiry-sweep-interval=1h")
	in.worker("--expiry-sweep-interval=1h")

	const visitor = "203.0.113.77"
	code := s.mustCreate(vars{"url": "https://example.com/private-page"}).Code
	s.location(code, "X-Forwarded-For", visitor)
	require.Equal(t, http.StatusOK, s.rest(http.MethodGet, "/api/v1/links/"+code, nil).status)

	// A job that has a task waiting is given no second one.
	const job = "expiry"
	redis := in.redis.Client()
	testenv.Eventually(t, "the sweep to have had its run", func() bool {
		return redis.Exists(t.Context(), "queue:{"+job+"}:success").Val() == 1
	})
	require.NotContains(t, s.graphql(`mutation($job: String!) { runJob(queue: $job) { `+userErrors+` } }`, vars{"job": job}).body, "message")

	under := func(parent tracetest.Span, key, value string) tracetest.Span {
		return collector.Await(value+" under "+parent.Name, func(s tracetest.Span) bool {
			return s.Trace == parent.Trace && s.Parent == parent.ID && s.Attributes[key] == value
		})
	}
	create := collector.Named("mutation createLink")
	assert.Equal(t, "POST graphql", collector.Await("its request", func(s tracetest.Span) bool { return s.ID == create.Parent }).Name)
	assert.Equal(t, "mongodb", under(create, "db.operation.name", "insert").Attributes["db.system.name"])
	under(create, "db.system.name", "redis")

	sent := under(collector.Named("mutation runJob"), "messaging.destination.name", job)
	task := under(sent, "messaging.destination.name", job)
	assert.Equal(t, []string{"hopline", "hopline-worker"}, []string{sent.Service, task.Service})
	under(task, "db.system.name", "mongodb")

	under(collector.Named("GET redirect"), "hopline.lookup.level", "mongodb")
	collector.Named("GET /api/v1/links/{code}")
	for _, private := range []string{visitor, "127.0.0.1", code, "private-page", adminAPIKey} {
		assert.NotContains(t, collector.Raw(), private)
	}
}
