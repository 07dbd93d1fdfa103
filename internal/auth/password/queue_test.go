package password

import (
	"context"
	"net/netip"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

var (
	school = netip.MustParseAddr("203.0.113.7")
	home   = netip.MustParseAddr("198.51.100.9")
)

// request returns a context that is refused after a short wait. Calls that must succeed use the
// test's own context, which waits for as long as a slow machine needs.
func request(t *testing.T) context.Context {
	return admission.WithWait(t.Context(), 0)
}

func takeSlots(t *testing.T, h *Hasher) (release func()) {
	var taken []func()
	for range min(max(runtime.GOMAXPROCS(0)/2, 1), maxSlots) {
		done, err := h.queues.slots.Wait(t.Context(), "test")
		require.NoError(t, err)
		taken = append(taken, done)
	}
	return func() {
		for _, done := range taken {
			done()
		}
	}
}

func TestABusyAddressUserOrLinkHoldsUpOnlyItself(t *testing.T) {
	t.Parallel()
	h, busyLink, otherLink := New(Cheap), hash(t, Cheap, "one"), hash(t, Cheap, "two")
	greedy := auth.Caller{ID: "key:1", KeyMaker: "greedy"}
	_, err := h.ForAccounts(school).waitForTurn(t.Context())
	require.NoError(t, err)
	_, err = h.waitForTurn(auth.With(t.Context(), greedy))
	require.NoError(t, err)
	_, err = h.queues.links.Wait(t.Context(), busyLink)
	require.NoError(t, err)

	_, err = h.ForAccounts(school).Matches(request(t), "one", busyLink)
	assert.ErrorContains(t, err, "for each address")
	greedy.ID = "key:2"
	_, err = h.Hash(auth.With(request(t), greedy), "one")
	assert.ErrorContains(t, err, "for each user")
	_, err = h.Unlocks(request(t), home, "one", busyLink)
	assert.ErrorContains(t, err, "for each link")
	assert.Equal(t, fault.RateLimited, fault.CodeOf(err))

	right, err := h.ForAccounts(home).Matches(t.Context(), "one", busyLink)
	assert.True(t, right, err)
	right, err = h.Unlocks(t.Context(), school, "two", otherLink)
	assert.True(t, right, err)
	_, err = h.Hash(auth.With(t.Context(), auth.Caller{ID: "key:3", KeyMaker: "modest"}), "one")
	assert.NoError(t, err)
}

func TestACallKeepsItsTurnForAllItsPasswords(t *testing.T) {
	t.Parallel()
	h := New(Cheap)
	turn, done, err := h.HoldTurn(t.Context())
	require.NoError(t, err)
	for range 2 {
		_, err = h.Hash(turn, "one")
		require.NoError(t, err)
		_, _, err = h.HoldTurn(request(t))
		assert.ErrorContains(t, err, "for each user")
	}
	done()
	_, err = h.Hash(t.Context(), "one")
	assert.NoError(t, err)
}

func TestAVerifiedLinkPasswordNeedsNoSlotAndNeitherDoesAWrongOne(t *testing.T) {
	t.Parallel()
	h, stored := New(Cheap), hash(t, Cheap, "caf\u00e9")
	right, err := h.Unlocks(t.Context(), school, "wrong", stored)
	require.NoError(t, err)
	require.False(t, right)
	right, err = h.Unlocks(t.Context(), school, "caf\u00e9", stored)
	require.True(t, right, err)

	defer takeSlots(t, h)()
	var class sync.WaitGroup
	for range 30 {
		class.Go(func() {
			right, err := h.Unlocks(request(t), school, "cafe\u0301", stored)
			assert.True(t, right, err)
		})
	}
	class.Wait()
	right, err = h.Unlocks(request(t), school, "wrong", stored)
	require.NoError(t, err, "a guess that got no verdict would not be counted")
	assert.False(t, right)

	_, err = h.Unlocks(request(t), school, "caf\u00e9", hash(t, Cheap, "changed"))
	assert.Equal(t, fault.Unavailable, fault.CodeOf(err), "a new hash is not known")
	_, err = h.ForAccounts(school).Matches(request(t), "caf\u00e9", stored)
	assert.Equal(t, fault.Unavailable, fault.CodeOf(err), "sign-in always hashes")
}
