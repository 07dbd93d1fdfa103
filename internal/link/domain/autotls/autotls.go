// Package autotls gets and renews certificates through ACME, at the first handshake that needs one.
//
// It asks only for the base URL's host and for verified domains. Certificates, keys, challenges and
// locks are in MongoDB, so one server orders a certificate and any may answer its challenge. While
// MongoDB is down, a server goes on with the certificates that it has in memory.
package autotls

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"

	"github.com/caddyserver/certmagic"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.uber.org/zap"

	"hopline/internal/link/domain"
)

var errNotOurs = errors.New("not a verified domain")

// Options say where certificates come from, and where challenges arrive.
type Options struct {
	// Directory is the URL of the authority's ACME directory. Using it accepts the authority's terms.
	Directory string
	// Email is the account's contact, and may be empty.
	Email string
	// Roots are trusted for the connection to the authority. Nil means the system's.
	Roots *x509.CertPool
	// HTTPAddr and HTTPSAddr are the listeners as they were bound, which the world must reach on
	// ports 80 and 443. One of the two is enough.
	HTTPAddr, HTTPSAddr string
}

// Manager holds a server's certificates. It is safe for concurrent use.
type Manager struct {
	domains *domain.Store
	storage *storage
	logger  *slog.Logger
	cache   *certmagic.Cache
	config  *certmagic.Config
	issuer  *certmagic.ACMEIssuer
}

// New fails only for bad options. It reaches neither MongoDB nor the authority.
func New(db *mongo.Database, domains *domain.Store, logger *slog.Logger, opts Options) (*Manager, error) {
	if opts.Directory == "" {
		return nil, errors.New("no ACME directory is set")
	}
	plain, plainErr := netip.ParseAddrPort(opts.HTTPAddr)
	secure, secureErr := netip.ParseAddrPort(opts.HTTPSAddr)
	if err := errors.Join(plainErr, secureErr); err != nil {
		return nil, fmt.Errorf("read the listeners' addresses: %w", err)
	}

	// certmagic's own log names visitors' addresses, so its events are logged in its place.
	silent := zap.NewNop()
	m := &Manager{domains: domains, storage: newStorage(db), logger: logger}
	m.cache = certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert: func(certmagic.Certificate) (*certmagic.Config, error) { return m.config, nil },
		Logger:           silent,
	})
	m.config = certmagic.New(m.cache, certmagic.Config{
		Storage:  m.storage,
		OnDemand: &certmagic.OnDemandConfig{DecisionFunc: m.decide},
		OnEvent:  m.log,
		Logger:   silent,
	})
	// certmagic opens the challenges' ports itself unless it finds them taken, so it is given ours.
	m.issuer = certmagic.NewACMEIssuer(m.config, certmagic.ACMEIssuer{
		CA: opts.Directory, Email: opts.Email, Agreed: true, TrustedRoots: opts.Roots,
		ListenHost: secure.Addr().String(), AltHTTPPort: int(plain.Port()), AltTLSALPNPort: int(secure.Port()),
		Logger: silent,
	})
	m.config.Issuers = []certmagic.Issuer{m.issuer}
	return m, nil
}

// Close stops renewing certificates.
func (m *Manager) Close() { m.cache.Stop() }

// TLSConfig returns the configuration of the HTTPS listener.
func (m *Manager) TLSConfig() *tls.Config {
	config := m.config.TLSConfig()
	config.MinVersion = tls.VersionTLS12
	config.NextProtos = append([]string{"h2", "http/1.1"}, config.NextProtos...)
	return config
}

// Redirect returns the handler of port 80, which answers challenges and sends the rest to HTTPS.
func (m *Manager) Redirect() http.Handler {
	return m.issuer.HTTPChallengeHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch site := m.domains.Site(r.Host); {
		case site == nil:
			w.Header().Set("Retry-After", "1")
			http.Error(w, "Try again in a moment.", http.StatusServiceUnavailable)
		case site.Removed:
			// It may have no certificate left to say so over HTTPS.
			w.Header().Set("Cache-Control", "private, no-store")
			http.Error(w, "This domain no longer serves links.", http.StatusGone)
		default:
			w.Header().Set("Location", "https://"+m.domains.SecureHost(site)+r.URL.RequestURI())
			w.WriteHeader(http.StatusPermanentRedirect)
		}
	}))
}

func (m *Manager) decide(ctx context.Context, name string) error {
	allowed, err := m.domains.Certifiable(ctx, name)
	if err == nil && !allowed {
		return errNotOurs
	}
	return err
}

func (m *Manager) log(ctx context.Context, event string, data map[string]any) error {
	switch event {
	case "cert_obtained":
		m.logger.InfoContext(ctx, "certificate obtained", "host", data["identifier"], "renewal", data["renewal"])
	case "cert_failed":
		m.logger.WarnContext(ctx, "certificate not obtained", "host", data["identifier"], "renewal", data["renewal"], "error", data["error"])
	}
	return nil
}
