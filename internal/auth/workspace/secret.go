package workspace

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"
)

// keyPrefix lets a secret scanner recognise a key.
const keyPrefix = "hopline_"

// NewKey returns a key of 130 random bits.
func NewKey() string { return keyPrefix + newSecret() }

func newSecret() string { return strings.ToLower(rand.Text()) }

// A secretHash needs no salt or stretching, because keys and invitation tokens are long and random.
type secretHash []byte

func hashOf(secret string) secretHash {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// id is the _id of the secret's document, so that one shard answers for it. It may be shown:
// the secret cannot be worked out from it.
func (h secretHash) id() string { return hex.EncodeToString(h[:12]) }

func (h secretHash) equals(other secretHash) bool { return subtle.ConstantTimeCompare(h, other) == 1 }
