package autotls

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/dev/testenv"
	"hopline/internal/link/domain"
	"hopline/internal/link/domain/acmetest"
	"hopline/internal/link/domain/domaintest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = auth.Caller{ID: "admin", Workspace: "w", Scopes: []auth.Scope{auth.Manage, auth.Admin}}

// server is one Hopline's two listeners.
type server struct {
	*Manager

	plain, secure *httptest.Server
}

func newServer(t *testing.T) *server {
	t.Helper()
	s := &server{plain: httptest.NewUnstartedServer(nil), secure: httptest.NewUnstartedServer(http.NotFoundHandler())}
	t.Cleanup(s.plain.Close)
	t.Cleanup(s.secure.Close)
	return s
}

func port(s *httptest.Server) int {
	return int(netip.MustParseAddrPort(s.Listener.Addr().String()).Port())
}

func (s *server) start(t *testing.T, db *mongo.Database, authority *acmetest.Authority) {
	t.Helper()
	logger := testenv.Logger(t)
	domains, err := domain.NewStore(db, audit.New(db, logger, time.Now), logger, time.Now, domain.Options{BaseURL: "https://short.example.com:8443"})
	require.NoError(t, err)
	require.NoError(t, domains.Refresh(t.Context()))
	s.Manager, err = New(db, domains, logger, Options{
		Directory: authority.Directory, Roots: authority.Roots,
		HTTPAddr: s.plain.Listener.Addr().String(), HTTPSAddr: s.secure.Listener.Addr().String(),
	})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	s.plain.Config.Handler = s.Redirect()
	s.plain.Start()
	s.secure.Listener = tls.NewListener(s.secure.Listener, s.TLSConfig())
	s.secure.Config.ErrorLog = log.New(t.Output(), "", 0)
	s.secure.Start()
}

func (s *server) add(t *testing.T, host string, verified bool) domain.ID {
	t.Helper()
	d, err := s.domains.Add(t.Context(), admin, host)
	require.NoError(t, err)
	if verified {
		_, err = s.domains.MarkVerified(t.Context(), admin, d.ID)
		require.NoError(t, err)
	}
	return d.ID
}

func (s *server) handshake(ctx context.Context, name string, roots *x509.CertPool) (*x509.Certificate, error) {
	var dialer net.Dialer
	raw, err := dialer.DialContext(ctx, "tcp", s.secure.Listener.Addr().String())
	if err != nil {
		return nil, err
	}
	conn := tls.Client(raw, &tls.Config{ServerName: name, RootCAs: roots})
	defer conn.Close()
	if err := conn.HandshakeContext(ctx); err != nil {
		return nil, err
	}
	return conn.ConnectionState().PeerCertificates[0], nil
}

func migrated(t *testing.T) *mongo.Database {
	t.Helper()
	return testenv.MigratedMongo(t, domain.Schema, Schema)
}

func TestCertificatesAreIssuedForOurHostsOnlyAndSharedByServers(t *testing.T) {
	t.Parallel()
	db, front, back := migrated(t), newServer(t), newServer(t)
	// Challenges go to front, also for what back orders.
	authority := acmetest.New(t, domaintest.NewDNS(t).Addr, port(front.plain), port(front.secure))
	front.start(t, db, authority)
	id := front.add(t, "go.example.org", true)
	front.add(t, "pending.example.org", false)
	back.start(t, db, authority)

	want := map[string]time.Time{}
	for _, host := range []string{"short.example.com", "go.example.org"} {
		ordered, err := back.handshake(t.Context(), host, authority.Issued)
		require.NoError(t, err)
		shared, err := front.handshake(t.Context(), host, authority.Issued)
		require.NoError(t, err)
		assert.Equal(t, ordered.SerialNumber, shared.SerialNumber)
		want[host] = ordered.NotAfter
	}
	for _, host := range []string{"pending.example.org", "stranger.example.org"} {
		_, err := front.handshake(t.Context(), host, authority.Issued)
		require.Error(t, err, host)
	}
	expiries, err := front.Expiries(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, expiries)

	require.NoError(t, front.domains.Remove(t.Context(), admin, id))
	expiries, err = front.Expiries(t.Context())
	require.NoError(t, err)
	assert.NotContains(t, expiries, "go.example.org")
}

func TestPlainHTTPLeadsToHTTPSOnOurHostsOnly(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.start(t, migrated(t), acmetest.New(t, domaintest.NewDNS(t).Addr, port(s.plain), port(s.secure)))
	s.add(t, "go.example.org", true)
	require.NoError(t, s.domains.Remove(t.Context(), admin, s.add(t, "old.example.org", true)))

	for host, want := range map[string]struct {
		status   int
		location string
	}{
		"GO.example.org:80":    {http.StatusPermanentRedirect, "https://go.example.org:8443/a%2Fb?x=1"},
		"stranger.example.org": {http.StatusPermanentRedirect, "https://short.example.com:8443/a%2Fb?x=1"},
		"old.example.org":      {http.StatusGone, ""},
	} {
		request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/a%2Fb?x=1", http.NoBody), httptest.NewRecorder()
		request.Host = host
		s.Redirect().ServeHTTP(response, request)
		assert.Equal(t, want.status, response.Code, host)
		assert.Equal(t, want.location, response.Header().Get("Location"), host)
	}
}

func TestStorageBehavesLikeFolders(t *testing.T) {
	t.Parallel()
	s, ctx := newStorage(testenv.Mongo(t)), t.Context()
	for _, key := range []string{"a/b/c", "a/b/d", "a/e", "a-b", "ab"} {
		require.NoError(t, s.Store(ctx, key, []byte(key)))
	}
	keys, err := s.List(ctx, "a", false)
	require.NoError(t, err)
	assert.Equal(t, []string{"a/b", "a/e"}, keys)
	keys, err = s.List(ctx, "a", true)
	require.NoError(t, err)
	assert.Equal(t, []string{"a/b", "a/b/c", "a/b/d", "a/e"}, keys)
	info, err := s.Stat(ctx, "a/b")
	require.NoError(t, err)
	assert.False(t, info.IsTerminal)

	require.NoError(t, s.Delete(ctx, "a"))
	assert.False(t, s.Exists(ctx, "a"))
	_, err = s.Load(ctx, "a/e")
	require.ErrorIs(t, err, fs.ErrNotExist)
	value, err := s.Load(ctx, "a-b")
	require.NoError(t, err)
	assert.Equal(t, "a-b", string(value))
}

func TestALockHasOneHolderAndOutlivesTheContextThatTookIt(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	first, second := newStorage(db), newStorage(db)
	taking, cancel := context.WithCancel(t.Context())
	require.NoError(t, first.Lock(taking, "order"))
	cancel()

	waiting, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, second.Lock(waiting, "order"), context.DeadlineExceeded)
	require.Error(t, second.Unlock(t.Context(), "order"))

	require.NoError(t, first.Unlock(t.Context(), "order"))
	require.NoError(t, second.Lock(t.Context(), "order"))
	require.NoError(t, second.Unlock(t.Context(), "order"))
}
