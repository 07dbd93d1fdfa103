package password

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

func hash(t testing.TB, cost Cost, password string) string {
	t.Helper()
	hash, err := New(cost).Hash(t.Context(), password)
	require.NoError(t, err)
	return hash
}

func matches(t testing.TB, password, hash string) bool {
	t.Helper()
	ok, err := New(Cheap).Matches(t.Context(), password, hash)
	require.NoError(t, err)
	return ok
}

func TestOnlyThePasswordMatchesItsHash(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("long ", 40)
	stored := hash(t, Cheap, long+"a")
	assert.True(t, matches(t, long+"a", stored))
	for _, wrong := range []string{"", long, long + "A", long + "a "} {
		assert.False(t, matches(t, wrong, stored))
	}
	assert.NotEqual(t, stored, hash(t, Cheap, long+"a"), "each hash has its own salt")
	assert.False(t, matches(t, "", ""))
}

func TestAPasswordMatchesHoweverItsLettersAreComposed(t *testing.T) {
	t.Parallel()
	assert.True(t, matches(t, "cafe\u0301 au lait", hash(t, Cheap, "caf\u00e9 au lait")))
}

func TestAHashCarriesItsCost(t *testing.T) {
	t.Parallel()
	strong, weak := hash(t, Standard, "a password"), hash(t, Cheap, "a password")
	assert.Regexp(t, `^\$argon2id\$v=19\$m=19456,t=2,p=1\$[A-Za-z0-9+/]{22}\$[A-Za-z0-9+/]{43}$`, strong)
	assert.True(t, matches(t, "a password", strong))
	assert.True(t, New(Standard).Outdated(weak))
	assert.False(t, New(Standard).Outdated(strong))
	assert.False(t, New(Cheap).Outdated(strong), "a hash is never weakened")
}

func TestADamagedHashIsAnErrorAndNoMatch(t *testing.T) {
	t.Parallel()
	good := hash(t, Cheap, "a password")
	for _, damaged := range []string{
		"a password", good + "$", good + "!", good[:strings.LastIndex(good, "$")+1],
		strings.Replace(good, "argon2id", "argon2i", 1), strings.Replace(good, "m=8", "m=4000000000", 1),
		strings.Replace(good, "t=1", "t=0", 1), strings.Replace(good, "p=1", "p=0", 1),
	} {
		ok, err := New(Cheap).Matches(t.Context(), "a password", damaged)
		assert.ErrorIs(t, err, errDamaged, damaged)
		assert.False(t, ok)
	}
}

func TestEveryCheckWaitsForASlotEvenWithNoHash(t *testing.T) {
	t.Parallel()
	hasher := New(Cheap)
	release := takeSlots(t, hasher)
	for _, stored := range []string{hash(t, Cheap, "a password"), ""} {
		ok, err := hasher.Matches(request(t), "a password", stored)
		assert.Equal(t, fault.Unavailable, fault.CodeOf(err))
		assert.False(t, ok)
	}
	ctx, cancel := context.WithCancel(request(t))
	cancel()
	_, err := hasher.Hash(ctx, "a password")
	require.ErrorIs(t, err, context.Canceled)
	release()
	_, err = hasher.Hash(t.Context(), "a password")
	assert.NoError(t, err)
}
