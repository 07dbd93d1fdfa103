package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/caddyserver/certmagic"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/harness"
)

const secureHost = "localhost"

// plainOpenSSL starts wrk or nginx with OpenSSL's own defaults, which choose the key exchange that browsers do.
// A system's settings may prefer one that takes ten times as long, and would hide any difference between servers.
func plainOpenSSL(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(os.Environ(), "OPENSSL_CONF="+os.DevNull)
	return cmd
}

// certificate is a self-signed one, in PEM, with the kind of key that Hopline orders: ECDSA on P-256.
type certificate struct{ chain, key []byte }

func newCertificate() certificate {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{DNSNames: []string{secureHost}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 0, 90)}
	chain := &pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}
	return certificate{pem.EncodeToMemory(chain), must(certmagic.PEMEncodePrivateKey(key))}
}

func secureURL(address string) string {
	return "https://" + strings.Replace(address, "127.0.0.1", secureHost, 1)
}

// startHTTPS adds a server that ends TLS itself to the installation, and returns its URL. It finds the
// certificate stored as if it had ordered it. Its authority is a loopback address that nothing listens on.
func (r *testbed) startHTTPS(ctx context.Context, s *server, c certificate) string {
	authority := "https://" + must(harness.FreeAddress())
	issuer, names := (&certmagic.ACMEIssuer{CA: authority}).IssuerKey(), certmagic.StorageKeys
	for name, value := range map[string][]byte{
		names.SiteCert(issuer, secureHost):       c.chain,
		names.SitePrivateKey(issuer, secureHost): c.key,
		names.SiteMeta(issuer, secureHost):       must(json.Marshal(certmagic.CertificateResource{SANs: []string{secureHost}})),
	} {
		must(s.db.Collection("certificates").InsertOne(ctx, bson.M{"_id": name, "value": value}))
	}
	address := must(harness.FreeAddress())
	secure := r.startProgram(ctx, "hopline", append(s.shared, noWorker,
		"HOPLINE_HTTPS_ADDR="+address, "HOPLINE_BASE_URL="+secureURL(address), "HOPLINE_ACME_DIRECTORY="+authority)...)
	s.otherPID = secure.pid
	return secureURL(address)
}

// startSecureNginx returns the URL of an nginx that has the certificate, and TLS 1.3 as Hopline has.
func (r *testbed) startSecureNginx(ctx context.Context, links []shortLink, c certificate) string {
	file, address := filepath.Join(r.dir, "certificate.pem"), must(harness.FreeAddress())
	check(os.WriteFile(file, append(c.chain, c.key...), 0o600))
	r.startNginx(ctx, links, fmt.Sprintf("listen %s ssl; ssl_protocols TLSv1.3; ssl_certificate %s; ssl_certificate_key %[2]s;", address, file))
	return secureURL(address)
}
