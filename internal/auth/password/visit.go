package password

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"net/netip"
	"time"

	"hopline/internal/platform/memo"
)

const (
	verifiedTTL = time.Minute
	maxVerified = 10_000
)

// verifiedCache remembers the password that recently matched each stored hash. It holds only an
// HMAC of the password, under a key that never leaves the process.
type verifiedCache struct {
	key     []byte
	digests *memo.Cache[[]byte]
}

func newVerifiedCache() *verifiedCache {
	return &verifiedCache{key: []byte(rand.Text()), digests: memo.New(memo.Options[[]byte]{Size: maxVerified, TTL: verifiedTTL})}
}

func (c *verifiedCache) digest(password, hash string) []byte {
	mac := hmac.New(sha256.New, c.key)
	mac.Write([]byte(hash))
	mac.Write(normalize(password))
	return mac.Sum(nil)
}

// check answers a wrong password as quickly as the right one. If a wrong one went on to wait for a slot,
// an attacker could read the answer from the delay, and disconnect before the guess is counted.
func (c *verifiedCache) check(password, hash string) (right, known bool) {
	digest, known := c.digests.Get(hash)
	return known && hmac.Equal(digest, c.digest(password, hash)), known
}

// Unlocks is [Hasher.Matches] for a visitor of a protected link. Once one visitor has given the
// right password, the others need no hashing for a minute. The caller must limit wrong guesses.
func (h *Hasher) Unlocks(ctx context.Context, from netip.Addr, password, hash string) (bool, error) {
	if right, known := h.verified.check(password, hash); known {
		return right, nil
	}
	h = h.as(forVisits, from)
	leaveAddress, err := h.waitForTurn(ctx)
	if err != nil {
		return false, err
	}
	defer leaveAddress()
	leaveLink, err := h.queues.links.Wait(ctx, hash)
	if err != nil {
		return false, err
	}
	defer leaveLink()
	if right, known := h.verified.check(password, hash); known {
		return right, nil
	}
	right, err := h.compare(ctx, password, hash)
	if right {
		h.verified.digests.Set(hash, h.verified.digest(password, hash))
	}
	return right, err
}
