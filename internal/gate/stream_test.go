package gate_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/access"
	"hopline/internal/fault"
	"hopline/internal/gate"
)

func handshake() *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", http.NoBody)
	r.Header.Set("X-API-Key", "key")
	return r
}

func TestEachMessageOfAConnectionCountsAsARequest(t *testing.T) {
	s := newSite(t)
	s.opts.RequestsPerMinute = 2
	g := gate.New(s.opts)
	first, refused := g.Admit(handshake())
	require.Nil(t, refused)
	second, refused := g.Admit(handshake().WithContext(first))
	require.Nil(t, refused)
	assert.Equal(t, "key", access.From(second).ID)
	assert.NotEqual(t, gate.RequestID(first), gate.RequestID(second))

	_, refused = g.Admit(handshake().WithContext(first))
	require.NotNil(t, refused)
	assert.Equal(t, fault.RateLimited, refused.Cause.Code)
}

func TestAStreamEndsWhenItsRightsChange(t *testing.T) {
	s := newSite(t)
	var demoted atomic.Bool
	s.opts.Authenticate = func(context.Context, string, access.WorkspaceID, netip.Addr) (access.Caller, error) {
		if demoted.Load() {
			return access.Caller{ID: "key"}, nil
		}
		return access.Caller{ID: "key", Scopes: []access.Scope{access.ReadStats}}, nil
	}
	synctest.Test(t, func(t *testing.T) {
		g := gate.New(s.opts)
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

func TestOnlyACallerWithACredentialMayUploadPastTheBodyLimit(t *testing.T) {
	s := newSite(t)
	for key, status := range map[string]int{"key": http.StatusOK, "": http.StatusRequestEntityTooLarge} {
		r, w := handshake(), httptest.NewRecorder()
		r.Header.Set("X-API-Key", key)
		r.ContentLength = 1 << 30
		gate.New(s.opts).GuardUpload(s.edge, refuse).ServeHTTP(w, r)
		assert.Equal(t, status, w.Code)
	}
}
