package routing_test

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link/routing"
)

const visitors = 10_000

func nth(i int) visitor {
	return visitor{Address: netip.AddrFrom4([4]byte{198, 18, byte(i >> 8), byte(i)}), UserAgent: "Mozilla/5.0"}
}

func arm(id string, weight int) routing.Variant {
	return routing.Variant{ID: id, URL: home + "/" + id, Weight: weight}
}

func split(variants ...routing.Variant) *routing.Routes { return &routing.Routes{Variants: variants} }

func TestASplitFollowsItsWeightsOnEachLinkIndependently(t *testing.T) {
	t.Parallel()
	p := split(arm("a", 70), arm("paused", 0), arm("b", 30))
	counts, both := map[string]int{}, 0
	for i := range visitors {
		here := decide(p, nth(i)).Variant
		counts[here]++
		if here == "a" && routing.Decide(p, " another", home, nth(i)).Variant == "a" {
			both++
		}
	}
	assert.InDelta(t, 7000, counts["a"], 200)
	assert.Equal(t, visitors, counts["a"]+counts["b"])
	assert.InDelta(t, 4900, both, 200)
}

func TestAnEditMovesVisitorsOnlyToTheVariantThatGrew(t *testing.T) {
	t.Parallel()
	before, after := split(arm("a", 1), arm("b", 1), arm("c", 1)), split(arm("c", 1), arm("b", 4), arm("a", 1))
	after.Variants[0].URL = other
	moved := map[string]int{}
	for i := range visitors {
		if now := decide(after, nth(i)).Variant; now != decide(before, nth(i)).Variant {
			moved[now]++
		}
	}
	assert.Len(t, moved, 1)
	assert.InDelta(t, visitors/3, moved["b"], 200)
}

func TestAVisitorKeepsAVariantOnAnotherDayAndWithANewIPv6Suffix(t *testing.T) {
	t.Parallel()
	p, seen := split(arm("a", 1), arm("b", 1)), map[string]bool{}
	for i := range byte(100) {
		address := [16]byte{0x20, 0x01, 0x0d, 0xb8, 7: i, 15: 1}
		today := decide(p, visitor{Address: netip.AddrFrom16(address), Time: noon})
		address[8] = 9
		assert.Equal(t, today, decide(p, visitor{Address: netip.AddrFrom16(address), Time: noon.AddDate(0, 0, 9), Query: "qr=1"}))
		seen[today.Variant] = true
	}
	assert.Len(t, seen, 2)
}

func TestAssignmentsDoNotDriftBetweenVersions(t *testing.T) {
	t.Parallel()
	got := make([]byte, 24)
	for i := range got {
		got[i] = decide(split(arm("a", 1), arm("b", 1)), nth(i)).Variant[0]
	}
	assert.Equal(t, "aababbabbbbbbbbaaaabbbab", string(got))
}
