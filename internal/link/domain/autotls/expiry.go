package autotls

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

// Expiries returns when the stored certificate of each host that is still served runs out.
func (m *Manager) Expiries(ctx context.Context) (map[string]time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	expiries := map[string]time.Time{}
	err := mongodb.Each(ctx, m.storage.files, bson.M{"expiresAt": bson.M{"$exists": true}}, func(f *file) error {
		served, err := m.domains.Certifiable(ctx, f.Host)
		// A host has a certificate from each authority that was ever set.
		if served && f.ExpiresAt.After(expiries[f.Host]) {
			expiries[f.Host] = f.ExpiresAt
		}
		return err
	}, options.Find().SetProjection(bson.M{"host": 1, "expiresAt": 1}))
	return expiries, err
}

// describe notes the host and expiry of a file that is a certificate.
func (f *file) describe() {
	block, _ := pem.Decode(f.Value)
	if block == nil || !strings.HasSuffix(f.Key, ".crt") {
		return
	}
	if leaf, err := x509.ParseCertificate(block.Bytes); err == nil && len(leaf.DNSNames) > 0 {
		f.Host, f.ExpiresAt = leaf.DNSNames[0], leaf.NotAfter
	}
}
