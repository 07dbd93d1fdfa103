package middleware_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

func handshake() *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", http.NoBody)
	r.Header.Set("X-API-Key", "key")
	return r
}

func TestEachMessageOfAConnectionCountsAsARequest(t *testing.T) {
	s := newSite(t)
	s.opts.RequestsPerMinute = 2
	g := middleware.New(s.opts)
	first, refused := g.Admit(handshake())
	require.Nil(t, refused)
	second, refused := g.Admit(handshake().WithContext(first))
	require.Nil(t, refused)
	assert.Equal(t, "key", auth.From(second).ID)
	assert.NotEqual(t, middleware.RequestID(first), middleware.RequestID(second))

	_, refused = g.Admit(handshake().WithContext(first))
	require.NotNil(t, refused)
	assert.Equal(t, fault.RateLimited, refused.Cause.Code)
}

func TestAStreamEndsWhenItsRightsChange(t *testing.T) {
	s := newSite(t)
	var demoted atomic.Bool
	s.opts.Authenticate = func(context.Context, string, auth.WorkspaceID, netip.Addr) (auth.Caller, error) {
		if demoted.Load() {
			return auth.Caller{ID: "key"}, nil
		}
		return auth.Caller{ID: "key", Scopes: []auth.Scope{auth.ReadStats}}, nil
	}
	synctest.Test(t, func(t *testing.T) {
		g := middleware.New(s.opts)
		admitted, _ := g.Admit(handshake())
		r := handshake().WithContext(admitted)
		ctx, end := g.Watch(r)
		defer end(nil)
		time.Sleep(time.Hour) // The clock is a fake one.
		require.NoError(t, ctx.Err())

		demoted.Store(true)
		_, refused := g.Admit(r)
		require.NotNil(t, refused)
		assert.Equal(t, fault.Forbidden, refused.Cause.Code)
		<-ctx.Done()
		assert.Equal(t, fault.Forbidden, fault.CodeOf(context.Cause(ctx)))
	})
}

func TestStreamsShareTheCheckOfTheirCredentialAndAUserHasFewCredentials(t *testing.T) {
	s := newSite(t)
	var checks atomic.Int64
	var revoked atomic.Bool
	callerOf := func(key string) auth.Caller { return auth.Caller{ID: key, KeyMaker: "maker"} }
	s.opts.Authenticate = func(_ context.Context, key string, _ auth.WorkspaceID, _ netip.Addr) (auth.Caller, error) {
		if checks.Add(1); key == "0" && revoked.Load() {
			return auth.Caller{}, fault.New(fault.Unauthenticated, "Revoked.")
		}
		return callerOf(key), nil
	}
	synctest.Test(t, func(t *testing.T) {
		g := middleware.New(s.opts)
		watch := func(key int) context.Context {
			r := handshake().WithContext(auth.With(t.Context(), callerOf(strconv.Itoa(key))))
			r.Header.Set("X-API-Key", strconv.Itoa(key))
			ctx, _ := g.Watch(r)
			return ctx
		}
		var streams []context.Context
		for i := range 1000 {
			streams = append(streams, watch(i%50))
		}
		assert.Equal(t, fault.RateLimited, fault.CodeOf(context.Cause(watch(50))))
		revoked.Store(true)
		time.Sleep(time.Second) // The clock is a fake one.
		synctest.Wait()
		assert.EqualValues(t, 50, checks.Load())
		for i, stream := range streams {
			assert.Equal(t, i%50 == 0, stream.Err() != nil)
		}
		assert.NoError(t, watch(50).Err(), "the revoked key has made room")
	})
}

func TestOnlyACallerWithACredentialMayUploadPastTheBodyLimit(t *testing.T) {
	s := newSite(t)
	for key, status := range map[string]int{"key": http.StatusOK, "": http.StatusRequestEntityTooLarge} {
		r, w := handshake(), httptest.NewRecorder()
		r.Header.Set("X-API-Key", key)
		r.ContentLength = 1 << 30
		middleware.New(s.opts).WrapUpload(s.next, refuse).ServeHTTP(w, r)
		assert.Equal(t, status, w.Code)
	}
}
