package webhook

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	maxOverlap = 7 * 24 * time.Hour
	// maxSecrets bounds the signature header. Past it, the oldest secret ends early.
	maxSecrets = 5
)

type secret struct {
	Key string `bson:"key"`
	// Until is zero for the current secret.
	Until time.Time `bson:"until,omitempty"`
}

func newSecret() secret {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return secret{Key: "whsec_" + base64.StdEncoding.EncodeToString(key)}
}

func (s secret) signsAt(now time.Time) bool { return s.Until.IsZero() || now.Before(s.Until) }

// RotateSecret gives an endpoint a new secret, and returns it. Earlier secrets also sign deliveries
// for up to overlap, which is at most 7 days. An overlap of zero revokes them at once.
func (s *Store) RotateSecret(ctx context.Context, caller auth.Caller, id string, overlap time.Duration) (*Endpoint, string, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	e, err := s.updateEndpoint(ctx, caller, id, func(e *Endpoint) (bson.M, error) {
		if overlap < 0 || overlap > maxOverlap {
			return nil, fault.New(fault.Invalid, "The overlap is from 0 to %.0f hours.", maxOverlap.Hours()).On("overlapHours")
		}
		now, secrets := s.now(), []secret{newSecret()}
		for _, old := range e.Secrets {
			if end := now.Add(overlap); old.signsAt(end) {
				old.Until = end
			}
			if old.signsAt(now) && len(secrets) < maxSecrets {
				secrets = append(secrets, old)
			}
		}
		e.Secrets = secrets
		return bson.M{"secrets": secrets}, nil
	})
	if err != nil {
		return nil, "", err
	}
	s.recordAudit(ctx, caller, "webhook.secret_rotated", e)
	return e, e.Secrets[0].Key, nil
}

// sign returns the webhook-signature header, which has a signature by each secret in force.
func (e *Endpoint) sign(d *Delivery, now time.Time) (string, error) {
	var signatures []string
	for _, s := range e.Secrets {
		if !s.signsAt(now) {
			continue
		}
		signer, err := standardwebhooks.NewWebhook(s.Key)
		if err != nil {
			return "", fmt.Errorf("read a webhook's secret: %w", err)
		}
		signature, err := signer.Sign(d.ID, now, []byte(d.Payload))
		if err != nil {
			return "", fmt.Errorf("sign a delivery: %w", err)
		}
		signatures = append(signatures, signature)
	}
	return strings.Join(signatures, " "), nil
}
