// Package captcha makes an anonymous visitor's browser solve an ALTCHA proof-of-work challenge.
//
// A challenge is signed and not stored, so any server can verify it. MongoDB records each solution, so
// that it is accepted only once across all servers. While MongoDB is down, no solution is accepted.
package captcha

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	altcha "github.com/altcha-org/altcha-lib-go/v2"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// TestEffort makes a challenge that is solved at once.
	TestEffort    = 2
	defaultEffort = 2000

	algorithm  = "PBKDF2/SHA-256"
	iterations = 2000
	lifetime   = 10 * time.Minute
	// clockSkew keeps a solution on record until the slowest server also finds it expired.
	clockSkew = time.Hour

	// solvedName holds the nonce of each challenge that has been redeemed. Shard key: hashed _id.
	solvedName = "captcha_solved"
)

// Schema holds the record of solved challenges.
var Schema = mongodb.Schema{Name: "captcha", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: solvedName, Indexes: []mongo.IndexModel{mongodb.Expiring("forgetAt", 0)}}),
}, ShardKeys: mongodb.ByID(solvedName)}

var (
	errMalformed = refusal("The solution is not an ALTCHA payload. Send the widget's value as it is.")
	errWrong     = refusal("The solution answers no challenge of this server. Get a new challenge.")
	errExpired   = refusal("The challenge has expired. Get a new one.")
	errUsed      = refusal("The solution has been used. Get a new challenge for each link.")
)

func refusal(message string) error { return fault.New(fault.Invalid, "%s", message).On("solution") }

// Captcha issues and verifies challenges. It is safe for concurrent use.
type Captcha struct {
	db     *mongo.Database
	now    func() time.Time
	effort int
	secret atomic.Pointer[string]
}

// New returns a Captcha. It does no I/O. Effort is the most keys that a solver must derive, and
// each challenge needs from half to all of that. Zero means 2,000.
func New(db *mongo.Database, now func() time.Time, effort int) *Captcha {
	return &Captcha{db: db, now: now, effort: cmp.Or(effort, defaultEffort)}
}

// Challenge returns a new challenge, as the JSON that the ALTCHA widget takes.
func (c *Captcha) Challenge(ctx context.Context) (json.RawMessage, error) {
	secret, err := c.signingSecret(ctx)
	if err != nil {
		return nil, err
	}
	// Without a counter, the library asks for a one-byte prefix, which a solver may find on the first try.
	challenge, err := altcha.CreateChallenge(altcha.CreateChallengeOptions{
		Algorithm:              algorithm,
		Cost:                   iterations,
		Counter:                new(c.effort - rand.IntN(c.effort/2+1)),
		DeriveKey:              altcha.DeriveKeyPBKDF2(),
		ExpiresAt:              new(c.now().Add(lifetime)),
		HMACSignatureSecret:    secret,
		HMACKeySignatureSecret: keySecret(secret),
	})
	if err != nil {
		return nil, fmt.Errorf("make a challenge: %w", err)
	}
	return json.Marshal(challenge)
}

// Redeem accepts the widget's payload for a solved challenge, once. A refusal is INVALID.
func (c *Captcha) Redeem(ctx context.Context, payload string) error {
	var solved altcha.Payload
	text, err := base64.StdEncoding.DecodeString(payload)
	if err != nil || json.Unmarshal(text, &solved) != nil {
		return errMalformed
	}
	secret, err := c.signingSecret(ctx)
	if err != nil {
		return err
	}
	result, err := altcha.VerifySolution(altcha.VerifySolutionOptions{
		Challenge:              solved.Challenge,
		Solution:               solved.Solution,
		DeriveKey:              altcha.DeriveKeyPBKDF2(),
		HMACSignatureSecret:    secret,
		HMACKeySignatureSecret: keySecret(secret),
	})
	params := solved.Challenge.Parameters
	expiry := time.Unix(params.ExpiresAt, 0)
	switch {
	case result.Expired || result.Verified && c.now().After(expiry):
		return errExpired
	case err != nil || !result.Verified:
		return errWrong
	}

	// The record is keyed by the signed nonce, because one solution can be encoded as many different payloads.
	_, err = c.db.Collection(solvedName).InsertOne(ctx, bson.M{"_id": params.Nonce, "forgetAt": expiry.Add(clockSkew)})
	if mongo.IsDuplicateKeyError(err) {
		return errUsed
	}
	return fault.Wrap(err, "record a solved challenge")
}

func (c *Captcha) signingSecret(ctx context.Context) (string, error) {
	if secret := c.secret.Load(); secret != nil {
		return *secret, nil
	}
	random, err := mongodb.Secret(ctx, c.db, "captcha")
	if err != nil {
		return "", err
	}
	secret := hex.EncodeToString(random)
	c.secret.Store(&secret)
	return secret, nil
}

// keySecret returns the secret that signs the expected answer, so that verifying a solution needs no key derivation.
func keySecret(secret string) string { return "key " + secret }
