// Package password hashes passwords with Argon2id. It uses no store.
//
// A hash is a PHC string, which carries its own salt and cost, so old hashes stay valid when the
// cost is raised.
//
// Only a few hashes are computed at once, so that hashing takes neither all the memory nor all the cores.
// Signing in, unlocking a link and setting a link's password take turns, and so do the addresses or users
// within each of these. A request that would wait too long gets a fault within a second.
package password

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net/netip"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

const (
	saltSize = 16
	keySize  = 32
)

// Cost is the work that one guess takes.
type Cost struct {
	MemoryKiB uint32
	Passes    uint32
	Lanes     uint8
}

var (
	// Standard is the cost for real passwords.
	Standard = Cost{MemoryKiB: 19 << 10, Passes: 2, Lanes: 1}
	// Cheap protects nothing, and is for tests.
	Cheap = Cost{MemoryKiB: 8, Passes: 1, Lanes: 1}
)

// Hasher makes and checks hashes. It is safe for concurrent use, and a process needs only one.
type Hasher struct {
	cost     Cost
	queues   *queues
	verified *verifiedCache

	purpose purpose
	from    netip.Addr
}

// New returns a hasher whose new hashes have that cost. Its work is queued as setting a link's
// password, for the caller that [auth.From] finds.
func New(cost Cost) *Hasher {
	return &Hasher{cost: cost, queues: newQueues(), verified: newVerifiedCache(), purpose: forLinks}
}

// Generate returns a password of 130 random bits.
func Generate() string { return strings.ToLower(rand.Text()) }

// Hash returns the form in which to store a password. It fails only if it has waited too long for
// its turn.
func (h *Hasher) Hash(ctx context.Context, password string) (string, error) {
	done, err := h.waitForTurn(ctx)
	if err != nil {
		return "", err
	}
	defer done()
	salt := make([]byte, saltSize)
	rand.Read(salt)
	key, err := h.derive(ctx, password, salt, h.cost, keySize)
	if err != nil {
		return "", err
	}
	return phc{cost: h.cost, salt: salt, key: key}.String(), nil
}

// Matches reports whether hash was made from password. An empty hash matches nothing but takes
// as long as a real one, so that the time taken does not tell whether an account exists.
func (h *Hasher) Matches(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := h.Hash(ctx, password)
		return false, err
	}
	done, err := h.waitForTurn(ctx)
	if err != nil {
		return false, err
	}
	defer done()
	return h.compare(ctx, password, hash)
}

func (h *Hasher) compare(ctx context.Context, password, hash string) (bool, error) {
	stored, err := parsePHC(hash)
	if err != nil {
		return false, err
	}
	key, err := h.derive(ctx, password, stored.salt, stored.cost, uint32(len(stored.key)))
	return err == nil && subtle.ConstantTimeCompare(key, stored.key) == 1, err
}

// Outdated reports whether hash is cheaper to guess at than a new one would be.
func (h *Hasher) Outdated(hash string) bool {
	stored, err := parsePHC(hash)
	return err != nil || stored.cost.MemoryKiB < h.cost.MemoryKiB || stored.cost.Passes < h.cost.Passes
}

// Accepts reports whether a hash from elsewhere is well formed, and costs no more to check than a [Standard] one.
func (h *Hasher) Accepts(hash string) bool {
	const maxLength = 256
	stored, err := parsePHC(hash)
	return err == nil && len(hash) <= maxLength && stored.cost.Lanes <= max(h.cost.Lanes, Standard.Lanes) &&
		stored.cost.MemoryKiB <= max(h.cost.MemoryKiB, Standard.MemoryKiB) && stored.cost.Passes <= max(h.cost.Passes, Standard.Passes)
}

func (h *Hasher) derive(ctx context.Context, password string, salt []byte, cost Cost, size uint32) ([]byte, error) {
	done, err := h.queues.slots.Wait(ctx, string(h.purpose))
	if err != nil {
		return nil, err
	}
	defer done()
	return argon2.IDKey(normalize(password), salt, cost.Passes, cost.MemoryKiB, cost.Lanes, size), nil
}

// normalize makes a password the same whichever code points a keyboard sends for a letter.
func normalize(password string) []byte { return []byte(norm.NFKC.String(password)) }
