package main

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/telemetry/tracetest"
)

// It is not parallel, because OpenTelemetry reads the environment of the whole process.
func TestAKeyInAURLReachesNothingButTheAPI(t *testing.T) {
	collector, in := tracetest.NewCollector(t), migrated(t)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "100")
	s := in.server("--trace-redirects=1", "--log-level=debug")
	s.vouchFor("brand.example")
	key := s.newKey(everyScope...).key

	// An earlier release allowed this alias, and its owner would be sent any query.
	const alias = "yourls-api.php"
	links := in.db().Collection(store.LinksName)
	for _, host := range []string{"", "brand.example"} {
		s.mustCreate(vars{"url": "https://example.com/old", "alias": "model", "forwardQuery": true, "domain": host})
		var doc bson.M
		require.NoError(t, links.FindOne(t.Context(), bson.M{"_id": link.Key(host, "model")}).Decode(&doc))
		doc["_id"] = link.Key(host, alias)
		_, err := links.InsertOne(t.Context(), doc)
		require.NoError(t, err)
	}
	brand := s.at("brand.example")
	brand.awaitStatus("/model", http.StatusFound)

	for _, call := range []struct {
		client *client
		path   string
		status int
	}{
		{s.client, "/yourls-api.php?action=shorturl&url=example.org&signature=", http.StatusOK},
		{s.client, "/yourls-api.php?signature=", http.StatusBadRequest},
		{s.client, "/yourls-api.php?action=version&timestamp=1&signature=", http.StatusForbidden},
		{s.client, "//YOURLS-API.php/?action=version&signature=", http.StatusOK},
		{s.client, "/yourls-api.php&signature=", http.StatusForbidden},
		{brand, "/yourls-api.php?action=version&signature=", http.StatusNotFound},
		{brand, "/rest/v3/short-urls/shorten?longUrl=example.org&apiKey=", http.StatusNotFound},
		{s.client, "/rest/v3/short-urls/shorten?longUrl=%zz&apiKey=", http.StatusBadRequest},
		{s.client, "/rest/v3/short-urls/shorten?longUrl=example.org&apiKey=", http.StatusOK},
	} {
		got := call.client.get(call.path + key)
		assert.Equal(t, call.status, got.status, call.path)
		assert.NotContains(t, fmt.Sprint(got.header, got.body), key, call.path)
		assert.Equal(t, "no-referrer", got.header.Get("Referrer-Policy"), call.path)
	}

	assert.Equal(t, "https://example.com/old?from=mail", s.location(alias+"?from=mail"))
	assert.Equal(t, "https://example.com/old", brand.location(alias))
	assert.Equal(t, 1, s.awaitVisits(alias, 1).Clicks, "no call was counted as a click")
	assert.Contains(t, brand.get("/rest/v3/health").body, `"pass"`)
	assert.Equal(t, http.StatusNotFound, brand.rest(http.MethodGet, "/rest/v3/short-urls", nil).status)

	collector.Named("GET /yourls-api.php shorturl")
	collector.Named("GET /rest/v3/health")
	testenv.Eventually(t, "the calls to be counted", func() bool {
		return seriesIn(s.metrics(), `hopline_http_requests_total{route="rest",status="403"}`) == 2
	})
	for name, record := range map[string]string{"traces": collector.Raw(), "log": s.out.String(), "metrics": s.metrics()} {
		assert.NotContains(t, record, key, name)
	}
}
