package routing

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// maxAgentBytes is how much of a user agent tells visitors apart.
const maxAgentBytes = 512

// Variant returns the variant with that id, in any case.
func (r Routes) Variant(id string) (Variant, bool) {
	i := slices.IndexFunc(r.Variants, func(v Variant) bool { return strings.EqualFold(v.ID, id) })
	if i < 0 {
		return Variant{}, false
	}
	return r.Variants[i], true
}

// pick returns the visitor's variant, or nil if there are none. It is weighted rendezvous hashing:
// each variant draws an exponential time at the rate of its weight, and the earliest wins. So order
// does not matter, and a change to one variant moves visitors only to or from that one.
//
// Changing what is hashed here reshuffles every running test.
func pick(variants []Variant, linkID string, v *Visitor) *Variant {
	if len(variants) == 0 {
		return nil
	}
	address := v.Address.As16()
	if v.Address.Unmap().Is6() {
		clear(address[8:]) // Devices change this half daily.
	}
	text := make([]byte, 0, 1024)
	text = append(append(text, linkID...), 0)
	text = append(text, address[:]...)
	text = append(text, v.UserAgent[:min(len(v.UserAgent), maxAgentBytes)]...)
	who := sha256.Sum256(text)

	var winner *Variant
	earliest := math.Inf(1)
	for i := range variants {
		variant := &variants[i]
		if variant.Weight <= 0 {
			continue
		}
		sum := sha256.Sum256(append(append(text[:0], who[:]...), variant.ID...))
		uniform := float64(binary.BigEndian.Uint64(sum[:])>>11+1) / (1 << 53)
		if at := -math.Log(uniform) / float64(variant.Weight); at < earliest {
			winner, earliest = variant, at
		}
	}
	return winner
}
