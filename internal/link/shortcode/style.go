package shortcode

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	seeded "math/rand/v2"
	"strings"
)

// Style is a way to generate a code. The values are part of the public API.
type Style string

// The styles.
const (
	// Random is 7 base62 characters from the key pool.
	Random Style = "RANDOM"
	// Compact is 6 base62 characters: a counter behind a keyed permutation.
	Compact Style = "COMPACT"
	// Readable is 8 characters with no capitals and no look-alikes.
	Readable Style = "READABLE"
	// Secret is 22 base62 characters, which cannot be guessed.
	Secret Style = "SECRET"
)

const (
	base62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	// readableAlphabet lacks the look-alikes 0, o, 1, i and l.
	readableAlphabet = "23456789abcdefghjkmnpqrstuvwxyz"
)

// Valid reports whether s is one of the styles.
func (s Style) Valid() bool { return s.length() > 0 }

// LooksSecret reports whether a code, after any prefix, could be of the style [Secret].
func LooksSecret(code string) bool {
	last := code[strings.LastIndexByte(code, '/')+1:]
	return len(last) == Secret.length() && strings.Trim(last, base62) == ""
}

func (s Style) length() int {
	switch s {
	case Random:
		return 7
	case Compact:
		return 6
	case Readable:
		return 8
	case Secret:
		return 22
	default:
		return 0
	}
}

// draw returns n random codes of the style's length and alphabet.
func (s Style) draw(n int) []string { return s.drawFrom(rand.Read, n) }

// Derive returns the nth code derived from a secret seed. The result is the same in every release.
// [Compact] codes come only from their counter, so that style gives a [Random] one.
func (s Style) Derive(seed []byte, n int) string {
	if s == Compact {
		s = Random
	}
	return s.drawFrom(seeded.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d:%s", n, seed))).Read, 1)[0]
}

func (s Style) drawFrom(read func([]byte) (int, error), n int) []string {
	alphabet := base62
	if s == Readable {
		alphabet = readableAlphabet
	}
	// Bytes past the last whole multiple of the alphabet would favour its first characters.
	unbiased := 256 - 256%len(alphabet)
	codes := make([]string, 0, n)
	code := make([]byte, 0, s.length())
	var random [64]byte
	for len(codes) < n {
		_, _ = read(random[:]) // Neither source can fail.
		for _, b := range random {
			if int(b) >= unbiased || len(codes) == n {
				continue
			}
			if code = append(code, alphabet[int(b)%len(alphabet)]); len(code) == s.length() {
				if !reserved(string(code)) {
					codes = append(codes, string(code))
				}
				code = code[:0]
			}
		}
	}
	return codes
}
