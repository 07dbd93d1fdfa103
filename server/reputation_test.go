package main

import (
	"crypto/sha256"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

const everySecond = "--recheck-interval=1s"

type block struct{ Source, Reason string }

func (c *client) blocks(id string) []block {
	c.t.Helper()
	return ask[struct{ Blocks []block }](c, `query($id: ID) { it: link(id: $id) { blocks { source reason } } }`, vars{"id": id}).Blocks
}

// awaitListed waits until the server refuses a link to url.
func (c *client) awaitListed(url string) {
	c.t.Helper()
	testenv.Eventually(c.t, url+" is refused", func() bool { return c.create(vars{"url": url}).problems() == "URL_BLOCKED input.url" })
}

// awaitSourceError waits until the only list has failed to load, and returns why.
func (c *client) awaitSourceError() string {
	c.t.Helper()
	var sources []struct{ Error string }
	testenv.Eventually(c.t, "the list fails", func() bool {
		sources = ask[[]struct{ Error string }](c, `{ it: listSources { error } }`, nil)
		return len(sources) == 1 && sources[0].Error != ""
	})
	return sources[0].Error
}

func (s *server) metrics() string {
	s.t.Helper()
	return newClient(s.t, "http://"+s.OpsAddr(), "").get("/metrics").body
}

func awaitOnAll(servers []*server, code string, status int) {
	for _, s := range servers {
		s.awaitStatus("/"+code, status)
	}
}

// standIn serves as a feed or a provider until the test ends, and returns its URL.
func standIn(t *testing.T, handler http.HandlerFunc) string {
	remote := httptest.NewServer(handler)
	t.Cleanup(remote.Close)
	return remote.URL
}

func TestAListFileBlocksAndUnblocksOnEveryServer(t *testing.T) {
	t.Parallel()
	list := filepath.Join(t.TempDir(), "hosts.txt")
	save := func(text string) { require.NoError(t, os.WriteFile(list, []byte(text), 0o600)) }
	save("other.example\n")
	in := migrated(t)
	servers := []*server{in.server(noWorker, "--abuse-contact=abuse@example.com"), in.server(noWorker)}
	s := servers[0]
	worker := in.worker("--blocklists", list, everySecond)

	direct := s.mustCreate(vars{"url": "https://WWW.Turned.example./login"})
	byFallback := s.mustCreate(vars{"url": "https://example.com/", "fallbackUrl": "https://turned.example/"})
	neighbour := s.mustCreate(vars{"url": "https://unturned.example/"})
	awaitOnAll(servers, direct.Code, http.StatusFound)

	save("other.example\r\n0.0.0.0 turned.example\r\n")
	awaitOnAll(servers, direct.Code, http.StatusForbidden)
	awaitOnAll(servers, byFallback.Code, http.StatusForbidden)
	servers[1].awaitListed("https://turned.example/new")
	assert.Equal(t, neighbour.URL, s.location(neighbour.Code))

	warning := s.get("/" + direct.Code)
	assert.Contains(t, warning.body, "hosts.txt")
	assert.Contains(t, warning.body, "abuse@example.com")
	assert.Empty(t, warning.header.Get("Location"))
	assert.Regexp(t, `hopline_list_entries\{.*hosts\.txt.*\} 2\n`, worker.get("/metrics").body)
	assert.Regexp(t, `hopline_list_skipped_lines\{.*hosts\.txt.*\} 0\n`, worker.get("/metrics").body)

	save("other.example\n")
	awaitOnAll(servers, direct.Code, http.StatusFound)
	awaitOnAll(servers, byFallback.Code, http.StatusFound)
}

func TestAFeedThatFailsKeepsBlockingAcrossARestart(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	feed := standIn(t, func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		_, _ = io.WriteString(w, "bad.example\n")
	})
	flags := []string{"--blocklists", feed + "/hunter2/hosts?key=hunter2", "--allow-private-egress", everySecond}
	in := migrated(t)
	first := in.server(flags...)
	first.awaitListed("https://bad.example/")
	require.NoError(t, first.stop())

	down.Store(true)
	second := in.server(flags...)
	assert.Equal(t, "URL_BLOCKED input.url", second.create(vars{"url": "https://bad.example/"}).problems(), "from its first request")
	failure := second.awaitSourceError()
	assert.Contains(t, failure, "502")
	assert.Equal(t, "URL_BLOCKED input.url", second.create(vars{"url": "https://bad.example/"}).problems())
	assert.NotContains(t, failure+second.metrics()+first.out.String()+second.out.String(), "hunter2")
}

func TestAFeedOnLoopbackIsRefusedByDefault(t *testing.T) {
	t.Parallel()
	feed := standIn(t, func(http.ResponseWriter, *http.Request) { t.Error("the feed was requested") })
	s := migrated(t).server("--blocklists", feed+"/hosts")
	assert.Contains(t, s.awaitSourceError(), "not a public one")
}

func TestSafeBrowsingBlocksANewLinkUntilTheAdminAllowsIt(t *testing.T) {
	t.Parallel()
	hash := sha256.Sum256([]byte("phish.example/"))
	provider := standIn(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(vars{"cacheDuration": "300s", "fullHashes": []vars{
			{"fullHash": hash[:], "fullHashDetails": []vars{{"threatType": "SOCIAL_ENGINEERING"}}},
		}})
	})
	s := migrated(t).server("--safe-browsing-key=hunter2", "--safe-browsing-url", provider, "--allow-private-egress")
	clean, bad := s.mustCreate(vars{"url": "https://example.com/"}), s.mustCreate(vars{"url": "https://phish.example/login"})

	s.awaitStatus("/"+bad.Code, http.StatusForbidden)
	assert.Contains(t, s.get("/"+bad.Code).body, "Google")
	assert.Equal(t, clean.URL, s.location(clean.Code))
	assert.Regexp(t, `hopline_provider_requests_today\{.*\} [1-9]`, s.metrics())

	s.must(`addListEntry(list: ALLOW, entry: "phish.example")`)
	s.awaitStatus("/"+bad.Code, http.StatusFound)
	assert.NotContains(t, s.out.String(), "hunter2")
}

func TestWebRiskBlocksALinkWhoseDestinationWasChanged(t *testing.T) {
	t.Parallel()
	provider := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		reply := `{}`
		if strings.Contains(r.URL.Query().Get("uri"), "malware.example") {
			reply = `{"threat": {"threatTypes": ["MALWARE"], "expireTime": "2100-01-01T00:00:00Z"}}`
		}
		_, _ = io.WriteString(w, reply)
	})
	s := migrated(t).server("--web-risk-key=key", "--web-risk-url", provider, "--web-risk-budget=77", "--allow-private-egress")
	created := s.mustCreate(vars{"url": "https://example.com/"})
	testenv.Eventually(t, "the first destination is checked", func() bool {
		budgets := ask[[]struct{ Limit, Used int }](s.client, `{ it: providerBudgets { limit used } }`, nil)
		return len(budgets) == 1 && budgets[0].Limit == 77 && budgets[0].Used > 0
	})

	require.Empty(t, s.update(created.ID, vars{"url": "https://malware.example/setup.exe"}).UserErrors)
	s.awaitStatus("/"+created.Code, http.StatusForbidden)
}

func TestHTTPSOnlyAndHSTS(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	lax, strict := in.server(noWorker), in.server(noWorker, "--https-only", "--hsts=365d")
	old := lax.mustCreate(vars{"url": "http://example.com/"})
	assert.Empty(t, lax.get("/"+old.Code).header.Get("Strict-Transport-Security"))

	assert.Equal(t, "INVALID_URL input.url", strict.create(vars{"url": "http://example.com/"}).problems())
	assert.Equal(t, old.URL, strict.location(old.Code))
	for _, path := range []string{"/" + old.Code, "/missing", "/graphql"} {
		assert.Equal(t, "max-age=31536000", strict.get(path).header.Get("Strict-Transport-Security"), path)
	}
}
