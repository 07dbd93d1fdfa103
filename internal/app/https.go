package app

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"

	"hopline/internal/link/domain/autotls"
	"hopline/internal/web/redirect"
)

// https is the listener on which a server terminates TLS itself.
type https struct {
	*listener

	// roots are trusted for the ACME directory. Nil means the system's roots.
	roots *x509.CertPool
	// open is nil until MongoDB, which has the certificates, has been reached.
	open atomic.Pointer[tlsState]
}

type tlsState struct {
	config *tls.Config
	plain  http.Handler
}

func listenHTTPS(opts Options, handler http.Handler) (*https, error) {
	bound, err := listen("HOPLINE_HTTPS_ADDR", opts.Config.HTTPSAddr, handler, opts.Logger)
	if err != nil {
		return nil, err
	}
	h := &https{listener: bound}
	h.server.TLSConfig = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		if open := h.open.Load(); open != nil {
			return open.config, nil
		}
		return nil, errors.New("waiting for MongoDB")
	}}
	return h, nil
}

func (h *https) readRoots(path string) error {
	if path == "" {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if h.roots = x509.NewCertPool(); !h.roots.AppendCertsFromPEM(text) {
		return fmt.Errorf("%s holds no PEM certificate", path)
	}
	return nil
}

// manageCertificates starts obtaining certificates. Handshakes fail until then. The caller closes the manager.
func (s *Server) manageCertificates(c *core) (*autotls.Manager, error) {
	certificates, err := autotls.New(c.db, c.domains, c.Logger, autotls.Options{
		Directory: c.Config.ACME.Directory, Email: c.Config.ACME.Email, Roots: s.https.roots, HTTPAddr: s.Addr(), HTTPSAddr: s.HTTPSAddr(),
	})
	if err != nil {
		return nil, fmt.Errorf("HOPLINE_HTTPS_ADDR: %w", err)
	}
	publishCertificates(s.metrics, certificates)
	s.https.open.Store(&tlsState{certificates.TLSConfig(), certificates.Redirect()})
	return certificates, nil
}

// servePlainHTTP is the plain listener's handler while there is an HTTPS one. It answers health
// checks itself, because a probe calls an address, for which there is no certificate.
func (s *Server) servePlainHTTP(w http.ResponseWriter, r *http.Request) {
	switch open := s.https.open.Load(); {
	case r.URL.Path == s.base.Path+"/healthz":
		writeHealth(w, true)
	case r.URL.Path == s.base.Path+"/readyz":
		writeHealth(w, s.ready())
	case open == nil:
		redirect.Unavailable(w, r)
	default:
		open.plain.ServeHTTP(w, r)
	}
}
