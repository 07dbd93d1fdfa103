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
	provenLife = time.Minute
	maxProven  = 10_000
)

// proven remembers which password each stored hash was lately found to be made from. It holds only
// a digest under a key that never leaves the process.
type proven struct {
	key     []byte
	digests *memo.Cache[[]byte]
}

func newProven() *proven {
	return &proven{key: []byte(rand.Text()), digests: memo.New(memo.Options[[]byte]{Size: maxProven, Life: provenLife})}
}

func (p *proven) digest(password, hash string) []byte {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(hash))
	mac.Write(normal(password))
	return mac.Sum(nil)
}

// judge gives a wrong password its verdict as quickly as the right one. If a wrong one went on to
// wait for a slot, a guesser could take the delay for the answer and hang up before being counted.
func (p *proven) judge(password, hash string) (right, known bool) {
	digest, known := p.digests.Get(hash)
	return known && hmac.Equal(digest, p.digest(password, hash)), known
}

// Unlocks is [Hasher.Matches] for a link's visitor, in the share of visits. Once one visitor has
// given the right password, the others need no hashing for a minute. The caller must limit wrong guesses.
func (h *Hasher) Unlocks(ctx context.Context, from netip.Addr, password, hash string) (bool, error) {
	if right, known := h.proven.judge(password, hash); known {
		return right, nil
	}
	h = h.as(forVisits, from)
	leaveAddress, err := h.ownTurn(ctx)
	if err != nil {
		return false, err
	}
	defer leaveAddress()
	leaveLink, err := h.shares.links.Wait(ctx, hash)
	if err != nil {
		return false, err
	}
	defer leaveLink()
	if right, known := h.proven.judge(password, hash); known {
		return right, nil
	}
	right, err := h.compare(ctx, password, hash)
	if right {
		h.proven.digests.Set(hash, h.proven.digest(password, hash))
	}
	return right, err
}
