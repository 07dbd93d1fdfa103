package middleware_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/auth"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/visitor"
	"hopline/internal/web/middleware"
)

// site is a guard in front of a handler that answers with the caller, unless a test gives it another.
type site struct {
	opts  middleware.Options
	next  http.HandlerFunc
	clock *testenv.Clock
	log   bytes.Buffer
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{clock: testenv.NewClock(time.Now())}
	log := slog.New(slog.NewTextHandler(&s.log, nil))
	s.opts = middleware.Options{
		Authenticate: authenticate, Client: visitor.Proxies{}.Client,
		Limiter: ratelimit.New(nil, nil, s.clock.Now, log), Log: log,
	}
	s.next = func(w http.ResponseWriter, r *http.Request) {
		caller := auth.From(r.Context())
		fmt.Fprintf(w, "%s/%s/%s", caller.ID, caller.Workspace, caller.Address)
	}
	return s
}

func authenticate(_ context.Context, token string, workspace auth.WorkspaceID, _ netip.Addr) (auth.Caller, error) {
	switch token {
	case "wrong":
		return auth.Caller{}, fault.New(fault.Unauthenticated, "No such key.")
	case "suspended":
		return auth.Caller{}, fault.New(fault.Forbidden, "Suspended.")
	case "during-outage":
		return auth.Caller{}, context.DeadlineExceeded
	case "admin-key":
		return auth.Caller{ID: token, Scopes: []auth.Scope{auth.Admin}}, nil
	case "writer":
		return auth.Caller{ID: token, Scopes: []auth.Scope{auth.CreateLinks}}, nil
	case "admin-user":
		return auth.Caller{ID: token, User: "u", Scopes: []auth.Scope{auth.Admin}}, nil
	default:
		return auth.Caller{ID: token, Workspace: workspace}, nil
	}
}

func refuse(w http.ResponseWriter, _ *http.Request, refusal *middleware.Refusal) {
	w.WriteHeader(refusal.Status)
	fmt.Fprintf(w, "%s: %s", refusal.Cause.Code, refusal.Cause.Message)
}

// do sends a request from 192.0.2.1, with headers as names and values in turn.
func (s *site) do(method string, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "/", body)
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	middleware.New(s.opts).Wrap(s.next, refuse).ServeHTTP(w, r)
	return w
}

func (s *site) get(headers ...string) *httptest.ResponseRecorder {
	return s.do(http.MethodGet, nil, headers...)
}

func (s *site) as(token string) *httptest.ResponseRecorder {
	return s.get("Authorization", "Bearer "+token)
}

func TestTheHandlerLearnsWhoCallsAndFromWhere(t *testing.T) {
	s := newSite(t)
	assert.Equal(t, "//192.0.2.1", s.get().Body.String())
	assert.Equal(t, "key/team/192.0.2.1", s.get("Authorization", "bearer  key", "Hopline-Workspace", "team").Body.String())
	assert.Equal(t, "key//192.0.2.1", s.get("X-API-Key", "key", "Authorization", "Basic cHJveHk6").Body.String())
}

func TestACredentialThatFailsEndsTheRequest(t *testing.T) {
	s := newSite(t)
	for _, w := range []*httptest.ResponseRecorder{s.as("wrong"), s.as(""), s.get("Authorization", "key")} {
		assert.Equal(t, http.StatusUnauthorized, w.Code)
		assert.Equal(t, "Bearer", w.Header().Get("WWW-Authenticate"))
		assert.NotEmpty(t, w.Header().Get("X-Request-Id"))
	}
	assert.Equal(t, http.StatusForbidden, s.as("suspended").Code)

	w := s.as("during-outage")
	assert.Equal(t, http.StatusServiceUnavailable, w.Code)
	assert.Equal(t, "2", w.Header().Get("Retry-After"))
	assert.NotContains(t, s.log.String(), "during-outage")
	assert.NotContains(t, s.log.String(), "192.0.2.1")
}

func TestEachKeyHasARequestRateButTheAdminKey(t *testing.T) {
	s := newSite(t)
	s.opts.RequestsPerMinute = 1
	w := s.as("key")
	assert.Equal(t, `"requests";q=1;w=60`, w.Header().Get("RateLimit-Policy"))
	assert.Empty(t, w.Header().Get("Retry-After"))

	s.clock.Advance(20 * time.Second)
	w = s.as("key")
	assert.Equal(t, http.StatusTooManyRequests, w.Code)
	assert.Equal(t, `"requests";r=0;t=40`, w.Header().Get("RateLimit"))
	assert.Equal(t, "40", w.Header().Get("Retry-After"))

	for _, token := range []string{"other", "admin-key", "admin-key", "admin-user"} {
		assert.Equal(t, http.StatusOK, s.as(token).Code, token)
	}
	assert.Equal(t, http.StatusTooManyRequests, s.as("admin-user").Code)
	s.clock.Advance(40 * time.Second)
	assert.Equal(t, http.StatusOK, s.as("key").Code)
}

func TestACallerWithNoCredentialIsCountedByAnAddressThatCannotBeForged(t *testing.T) {
	s := newSite(t)
	s.opts.RequestsPerMinute = 2
	assert.Equal(t, http.StatusOK, s.get().Code)
	assert.Equal(t, http.StatusUnauthorized, s.as("wrong").Code)
	assert.Equal(t, http.StatusTooManyRequests, s.as("wrong").Code)
	assert.Equal(t, http.StatusTooManyRequests, s.get("X-Forwarded-For", "198.51.100.1").Code)
	assert.Equal(t, http.StatusOK, s.as("key").Code, "a neighbour cannot lock a key out")

	s.opts.Client = visitor.NewProxies([]netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}).Client
	for i, want := range []int{http.StatusOK, http.StatusOK, http.StatusTooManyRequests} {
		assert.Equal(t, want, s.get("X-Forwarded-For", fmt.Sprintf("203.0.113.%d, 198.51.100.1", i)).Code)
	}
}

func TestALimitMetDeepInACallReachesTheHeaders(t *testing.T) {
	s := newSite(t)
	s.opts.RequestsPerMinute = 100
	links := ratelimit.Policy{Name: "links", Limit: 10, Window: time.Hour, Public: true}
	s.next = func(w http.ResponseWriter, r *http.Request) {
		_, err := s.opts.Limiter.Take(r.Context(), 6, links.For("account"))
		fmt.Fprint(w, fault.CodeOf(err))
	}
	assert.Empty(t, s.as("key").Header().Get("Retry-After"))

	w := s.as("key")
	assert.Equal(t, "RATE_LIMITED", w.Body.String())
	assert.Equal(t, `"requests";q=100;w=60, "links";q=10;w=3600`, w.Header().Get("RateLimit-Policy"))
	assert.Equal(t, `"requests";r=98;t=60, "links";r=4;t=3600`, w.Header().Get("RateLimit"))
	assert.Equal(t, "3600", w.Header().Get("Retry-After"))
}

func TestOnlyListedOriginsMayCall(t *testing.T) {
	s := newSite(t)
	const app, allow = "https://app.example.com", "Access-Control-Allow-Origin"
	assert.Empty(t, s.get("Origin", app).Header().Get(allow))

	s.opts.Origins, s.opts.RequestsPerMinute = []string{"https://*.example.com"}, 100
	assert.Empty(t, s.get("Origin", "https://example.org").Header().Get(allow))
	preflight := s.do(http.MethodOptions, nil, "Origin", app,
		"Access-Control-Request-Method", "PATCH", "Access-Control-Request-Headers", "authorization,idempotency-key")
	assert.Equal(t, http.StatusNoContent, preflight.Code)
	assert.Equal(t, app, preflight.Header().Get(allow))
	assert.Equal(t, "authorization,idempotency-key", preflight.Header().Get("Access-Control-Allow-Headers"))
	assert.Empty(t, preflight.Header().Get("Access-Control-Allow-Credentials"))
	assert.Empty(t, preflight.Header().Get("RateLimit"), "a preflight is not counted")

	refused := s.get("Origin", app, "Authorization", "Bearer wrong")
	assert.Equal(t, app, refused.Header().Get(allow), "a page can read a refusal")
	assert.Contains(t, strings.ToLower(refused.Header().Get("Access-Control-Expose-Headers")), "ratelimit, ratelimit-policy, retry-after")
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, refusal := middleware.ReadJSON(r)
	if refusal != nil {
		refuse(w, r, refusal)
		return
	}
	_, _ = w.Write(body)
}

func TestABodyIsBoundedByWhoSendsIt(t *testing.T) {
	s := newSite(t)
	for key, limit := range map[string]int{"": 64 << 10, "reader": 1 << 20, "writer": 16 << 20} {
		headers := []string{"Content-Type", "application/json", "X-API-Key", key}
		over := make([]byte, limit+1)
		s.next = echo
		assert.Equal(t, limit, s.do(http.MethodPost, bytes.NewReader(over[1:]), headers...).Body.Len())
		unannounced := io.MultiReader(bytes.NewReader(over))
		assert.Equal(t, http.StatusRequestEntityTooLarge, s.do(http.MethodPost, unannounced, headers...).Code)

		announced := bytes.NewReader(over)
		w := s.do(http.MethodPost, announced, headers...)
		assert.Equal(t, http.StatusRequestEntityTooLarge, w.Code)
		assert.Contains(t, w.Body.String(), map[string]string{"": "64 KB", "reader": "1 MB", "writer": "16 MB"}[key])
		assert.Equal(t, len(over), announced.Len(), "none of it is read")
	}
}

func TestABodyArrivesAsUTF8OrIsRefused(t *testing.T) {
	s := newSite(t)
	s.next = echo
	post := func(body io.Reader) *httptest.ResponseRecorder {
		return s.do(http.MethodPost, body, "Content-Type", "application/json; charset=utf-8")
	}
	for _, text := range []string{"{}", "\xef\xbb\xbf{}", "\xff\xfe{\x00}\x00"} {
		assert.Equal(t, "{}", post(strings.NewReader(text)).Body.String())
	}
	assert.Contains(t, post(strings.NewReader("\"caf\xe9\"")).Body.String(), "not UTF-8")
	assert.Contains(t, post(iotest.ErrReader(io.ErrUnexpectedEOF)).Body.String(), "did not arrive whole")
	assert.Equal(t, http.StatusUnsupportedMediaType, s.do(http.MethodPost, nil, "Content-Type", "text/plain").Code)
	assert.Equal(t, http.StatusOK, s.do(http.MethodPatch, nil, "Content-Type", "application/merge-patch+json").Code)
}

func TestAnInternalErrorIsMaskedAndLoggedOnceUnderTheRequestID(t *testing.T) {
	s := newSite(t)
	taken := fault.New(fault.AliasTaken, "Taken.")
	s.next = func(w http.ResponseWriter, r *http.Request) {
		assert.Same(t, taken, middleware.PublicError(r.Context(), fmt.Errorf("create: %w", taken)))
		assert.Same(t, middleware.ErrUnavailable, middleware.PublicError(r.Context(), context.Canceled))
		for range 3 {
			cause := middleware.PublicError(r.Context(), errors.New("the disk is full"))
			refuse(w, r, &middleware.Refusal{Status: middleware.Status(cause.Code), Cause: cause})
		}
	}
	w := s.get("X-Request-Id", "chosen-by-the-client")

	id := w.Header().Get("X-Request-Id")
	assert.Regexp(t, `^[A-Z2-7]{26}$`, id)
	assert.Equal(t, http.StatusInternalServerError, w.Code)
	assert.Contains(t, w.Body.String(), id)
	assert.NotContains(t, w.Body.String(), "disk")
	assert.Equal(t, 1, strings.Count(s.log.String(), "\n"))
	assert.Contains(t, s.log.String(), "request_id="+id+` error="the disk is full"`)
	assert.NotEqual(t, id, s.get().Header().Get("X-Request-Id"))
}
