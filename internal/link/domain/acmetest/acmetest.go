// Package acmetest runs Pebble, the test authority of Let's Encrypt, inside a test.
package acmetest

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/stretchr/testify/require"
)

// Authority is an ACME server on loopback that really checks its challenges.
type Authority struct {
	// Directory is the URL of its ACME directory.
	Directory string
	// Roots trusts the directory's own certificate, which RootsFile has as PEM.
	Roots     *x509.CertPool
	RootsFile string
	// Issued trusts the certificates that it issues.
	Issued *x509.CertPool
}

// New starts an authority that finds hosts through the DNS server at resolver, and sends
// challenges to the two ports. It stops when the test ends.
func New(t testing.TB, resolver string, httpPort, httpsPort int) *Authority {
	t.Helper()
	// Pebble takes these from the environment alone, and a parallel test cannot use t.Setenv.
	for name, value := range map[string]string{"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"} {
		require.NoError(t, os.Setenv(name, value))
	}
	logger, store := log.New(io.Discard, "", 0), db.NewMemoryStore()
	signer := ca.New(logger, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	validator := va.New(logger, httpPort, httpsPort, false, resolver, store)
	front := wfe.New(logger, store, validator, signer, []string{"authority.test"}, false, false, 0, 0)
	server := httptest.NewTLSServer(front.Handler())
	t.Cleanup(server.Close)

	a := &Authority{
		Directory: server.URL + wfe.DirectoryPath,
		Roots:     x509.NewCertPool(),
		RootsFile: filepath.Join(t.TempDir(), "roots.pem"),
		Issued:    x509.NewCertPool(),
	}
	a.Roots.AddCert(server.Certificate())
	a.Issued.AddCert(signer.GetRootCert(0).Cert)
	require.NoError(t, os.WriteFile(a.RootsFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return a
}
