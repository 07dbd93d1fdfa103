package provider

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/egress"
)

const bad, good = "https://www.bad.example/login", "https://good.example/"

var (
	start   = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	badHash = sha256.Sum256([]byte("bad.example/"))
	phish   = Verdict{Reason: "suspected phishing", Expires: start.Add(Lifetime)}
)

func free(context.Context) error { return nil }

// google is a local server in a provider's place.
type google struct {
	Options
	clock    *testenv.Clock
	requests atomic.Int32
}

func newGoogle(t *testing.T, handler http.HandlerFunc) *google {
	g := &google{clock: testenv.NewClock(start)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.requests.Add(1)
		assert.Equal(t, "secret", r.URL.Query().Get("key"))
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	g.Options = Options{Key: "secret", Endpoint: server.URL, Now: g.clock.Now, Client: egress.New(egress.Options{AllowPrivate: true})}
	return g
}

func reply(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func listing(hash fullHash, details string) http.HandlerFunc {
	return reply(200, "application/json", fmt.Sprintf(`{"fullHashes":[{"fullHash":%q,"fullHashDetails":[%s]}],"cacheDuration":"3600.5s"}`,
		base64.StdEncoding.EncodeToString(hash[:]), details))
}

func check(t *testing.T, provider Provider, urls ...string) map[string]Verdict {
	verdicts, err := provider.Check(t.Context(), urls, free)
	require.NoError(t, err)
	require.Len(t, verdicts, len(urls))
	return verdicts
}

func TestSafeBrowsingTellsAHitFromAMissAndSendsOnlyPrefixes(t *testing.T) {
	t.Parallel()
	g := newGoogle(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/v5/hashes:search", r.URL.Path)
		assert.Contains(t, r.URL.Query()["hashPrefixes"], base64.StdEncoding.EncodeToString(badHash[:4]))
		assert.NotContains(t, r.URL.RawQuery, "example")
		listing(badHash, `{"threatType":"NEW_KIND"},{"threatType":"SOCIAL_ENGINEERING"}`)(w, r)
	})
	assert.Equal(t, map[string]Verdict{bad: phish, good: {}}, check(t, NewSafeBrowsing(g.Options), bad, good))
	assert.EqualValues(t, 1, g.requests.Load())
}

func TestSafeBrowsingEnforcesOnlyPlainKnownThreatsOfTheWholeHash(t *testing.T) {
	t.Parallel()
	neighbour := badHash
	neighbour[31]++
	for name, handler := range map[string]http.HandlerFunc{
		"canary":            listing(badHash, `{"threatType":"MALWARE","attributes":["CANARY"]}`),
		"frame only":        listing(badHash, `{"threatType":"MALWARE","attributes":["FRAME_ONLY"]}`),
		"unknown attribute": listing(badHash, `{"threatType":"MALWARE","attributes":[9]}`),
		"unknown type":      listing(badHash, `{"threatType":99}`),
		"same prefix":       listing(neighbour, `{"threatType":"MALWARE"}`),
	} {
		assert.Zero(t, check(t, NewSafeBrowsing(newGoogle(t, handler).Options), bad)[bad], name)
	}
}

func TestSafeBrowsingReadsProtobuf(t *testing.T) {
	t.Parallel()
	field := func(number protowire.Number, value string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value))
	}
	for detail, want := range map[string]Verdict{
		"\x08\x02":             phish,
		"\x08\x02\x48\x01":     phish, // With an unknown field.
		"\x08\x02\x10\x01":     {},    // A canary.
		"\x08\x02\x12\x01\x01": {},    // A packed canary.
	} {
		body := field(1, field(1, string(badHash[:]))+field(2, detail)) + field(2, "\x08\x3c")
		g := newGoogle(t, reply(200, "application/x-protobuf", body))
		provider := NewSafeBrowsing(g.Options)
		check(t, provider, bad)
		g.clock.Advance(59 * time.Second)
		assert.Equal(t, want, check(t, provider, bad)[bad], "%q", detail)
		assert.EqualValues(t, 1, g.requests.Load())
	}
}

func TestSafeBrowsingRemembersAMissAsToldButAHitOnlyBriefly(t *testing.T) {
	t.Parallel()
	g := newGoogle(t, listing(badHash, `{"threatType":"SOCIAL_ENGINEERING"}`))
	provider := NewSafeBrowsing(g.Options)
	check(t, provider, bad, good)
	g.clock.Advance(hitTTL)
	check(t, provider, good)
	assert.EqualValues(t, 1, g.requests.Load())
	assert.Equal(t, g.clock.Now().Add(Lifetime), check(t, provider, bad)[bad].Expires)
	g.clock.Advance(time.Hour)
	check(t, provider, good)
	assert.EqualValues(t, 3, g.requests.Load())
}

func TestWebRiskTellsAHitFromAMissAndRemembersAHitUntilItExpires(t *testing.T) {
	t.Parallel()
	g := newGoogle(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/v1/uris:search", r.URL.Path)
		assert.Contains(t, r.URL.Query()["threatTypes"], "SOCIAL_ENGINEERING")
		if r.URL.Query().Get("uri") == bad {
			_, _ = io.WriteString(w, `{"threat":{"threatTypes":["NEW_KIND","SOCIAL_ENGINEERING"],"expireTime":"2026-03-01T12:01:00.5Z"}}`)
		} else {
			_, _ = io.WriteString(w, "{}")
		}
	})
	provider := NewWebRisk(g.Options)
	const private = "https://user:pw@www.bad.example/login#part"
	assert.Equal(t, map[string]Verdict{bad: phish, private: phish, good: {}}, check(t, provider, private, bad, good))
	assert.EqualValues(t, 2, g.requests.Load())
	g.clock.Advance(2 * time.Minute)
	check(t, provider, bad, good)
	assert.EqualValues(t, 3, g.requests.Load())
}

func TestAURLThatWebRiskCannotReadHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	g := newGoogle(t, reply(400, "application/json", `{"error":{"message": "Invalid URI."}}`))
	assert.Equal(t, map[string]Verdict{bad: {}, good: {}}, check(t, NewWebRisk(g.Options), bad, good))
}

var providers = map[string]func(Options) Provider{
	"Safe Browsing": func(o Options) Provider { return NewSafeBrowsing(o) },
	"Web Risk":      func(o Options) Provider { return NewWebRisk(o) },
}

func TestAFailureIsNeverAVerdict(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    error
	}{
		"quota":        {reply(429, "application/json", `{"error":{"status":"RESOURCE_EXHAUSTED"}}`), ErrQuota},
		"bad key":      {reply(403, "text/plain", "secret"), statusError(403)},
		"invalid key":  {reply(400, "application/json", `{"error":{"message":"API key not valid."}}`), statusError(400)},
		"outage":       {reply(503, "text/plain", ""), statusError(503)},
		"timeout":      {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, context.DeadlineExceeded},
		"cut off":      {reply(200, "application/json", `{"threat":`), errMalformed},
		"null":         {reply(200, "application/json", "null"), errMalformed},
		"error report": {reply(200, "application/json", `{"error":{}}`), errMalformed},
		"a page":       {reply(200, "text/html", "<html>"), errMalformed},
		"wrong shape":  {reply(200, "application/json", `{"threat":1,"fullHashes":[{"fullHash":"AA=="}]}`), errMalformed},
		"bad protobuf": {reply(200, "application/x-protobuf", "\x0a\x20\x01"), errMalformed},
	} {
		for provider, build := range providers {
			g := newGoogle(t, c.handler)
			if name == "timeout" {
				g.Client = egress.New(egress.Options{AllowPrivate: true, Timeout: 50 * time.Millisecond})
			}
			verdicts, err := build(g.Options).Check(t.Context(), []string{bad}, free)
			require.ErrorIs(t, err, c.want, "%s: %s", provider, name)
			assert.NotContains(t, err.Error(), "secret")
			assert.Empty(t, verdicts)
		}
	}
}

func TestASpentBudgetStopsTheRequestsAndKeepsTheVerdictsSoFar(t *testing.T) {
	t.Parallel()
	var urls []string
	for i := range maxPrefixes + 1 {
		urls = append(urls, fmt.Sprintf("https://site%d.example/", i))
	}
	spent := errors.New("spent")
	for name, build := range providers {
		g := newGoogle(t, reply(200, "application/json", "{}"))
		verdicts, err := build(g.Options).Check(t.Context(), urls, func(context.Context) error {
			if g.requests.Load() > 0 {
				return spent
			}
			return nil
		})
		require.ErrorIs(t, err, spent, name)
		assert.Contains(t, verdicts, urls[0])
		assert.NotContains(t, verdicts, urls[maxPrefixes])
	}
}
