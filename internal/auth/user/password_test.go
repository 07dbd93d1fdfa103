package user

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
)

const guess = "a wrong password"

func TestAnUnknownAddressIsAnsweredLikeAWrongPassword(t *testing.T) {
	f := newFixture(t)
	f.create(ownerEmail)
	assert.Empty(t, f.try(unauthenticated, " OWNER@example.com", oldPassword))
	guesses := []string{guess, "", strings.Repeat("x", 5000)}
	for i := range guessesByPair.Limit + 1 {
		_, known := f.SignIn(f.ctx, unauthenticated, ownerEmail, guesses[i%3], "")
		_, unknown := f.SignIn(f.ctx, unauthenticated, "nobody@example.com", guesses[i%3], "")
		require.Error(t, known)
		assert.Equal(t, known, unknown)
	}
}

func TestGuessesSentTogetherToTwoServersShareOneLimit(t *testing.T) {
	f := newFixture(t)
	f.create(ownerEmail)
	redis := testenv.Redis(t)
	shared := func(o *Options) { o.Limiter = ratelimit.New(o.DB, redis.Client(), o.Now, o.Logger) }
	servers := []*fixture{f.another(shared), f.another(shared)}

	outcomes := together(25, func(i int) fault.Code { return servers[i%2].try(unauthenticated, ownerEmail, guess) })
	assert.Equal(t, map[fault.Code]int{fault.Invalid: 10, fault.RateLimited: 15}, outcomes)
	assert.Equal(t, fault.RateLimited, servers[0].try(unauthenticated, "OWNER@example.com", oldPassword))
	assert.Empty(t, servers[0].try(from(2), ownerEmail, oldPassword), "one address cannot lock the owner out")
}

func TestGuessesAreLimitedByAccountAndByAddress(t *testing.T) {
	f := newFixture(t)
	f.create(ownerEmail)
	for range guessesByPair.Limit + 1 {
		require.Empty(t, f.try(unauthenticated, ownerEmail, oldPassword), "the right password costs nothing")
	}
	for i := range 30 {
		require.Equal(t, fault.Invalid, f.try(from(10+i), ownerEmail, guess))
	}
	assert.Equal(t, fault.RateLimited, f.try(from(2), ownerEmail, oldPassword))
	assert.Empty(t, f.try(unauthenticated, ownerEmail, oldPassword), "strangers cannot lock the owner out of an address they use")
	for range guessesByPair.Limit {
		require.Equal(t, fault.Invalid, f.try(unauthenticated, ownerEmail, guess))
	}
	assert.Equal(t, fault.RateLimited, f.try(unauthenticated, ownerEmail, oldPassword), "which has its own limit still")

	f.clock.Advance(guessWindow)
	for i := range 50 {
		require.Equal(t, fault.Invalid, f.try(unauthenticated, fmt.Sprintf("user%d@example.com", i), guess))
	}
	assert.Equal(t, fault.RateLimited, f.try(unauthenticated, ownerEmail, oldPassword))
	assert.Empty(t, f.try(from(2), ownerEmail, oldPassword))
}

func TestOneIPv6SubscriberIsOneAddress(t *testing.T) {
	f := newFixture(t)
	f.create(ownerEmail)
	at := func(network, host int) auth.Caller {
		return auth.Caller{Address: netip.MustParseAddr(fmt.Sprintf("2001:db8:0:%x::%x", network, host))}
	}
	for host := range guessesByPair.Limit {
		require.Equal(t, fault.Invalid, f.try(at(1, host), ownerEmail, guess))
	}
	assert.Equal(t, fault.RateLimited, f.try(at(1, 99), ownerEmail, guess))
	assert.Empty(t, f.try(at(2, 1), ownerEmail, oldPassword))
}

func TestSignUpsAreLimitedByAddress(t *testing.T) {
	f := newFixture(t)
	_, err := f.opts.Limiter.Take(f.ctx, signUpsByAddress.Limit-1, signUpsByAddress.ForAddress(unauthenticated.Address))
	require.NoError(t, err)
	f.create(ownerEmail)
	editor := Input{Email: "editor@example.com", Password: oldPassword}
	assert.Equal(t, fault.RateLimited, codeOf(f.Create(f.ctx, unauthenticated, editor)))
	assert.Empty(t, codeOf(f.Create(f.ctx, from(2), editor)))
}

func TestSigningInStrengthensAnOldHash(t *testing.T) {
	f := newFixture(t)
	session := f.signedUp()
	f.another(func(o *Options) { o.Hasher = password.New(password.Cost{MemoryKiB: 16, Passes: 2, Lanes: 1}) }).signIn(oldPassword)
	assert.Contains(t, f.stored(), "m=16,t=2")
	f.signIn(oldPassword)
	f.callerOf(session)
}

func TestChangingThePasswordEndsTheOtherSessions(t *testing.T) {
	f := newFixture(t)
	own, other := f.signedUp(), f.signIn(oldPassword)
	f.callerOf(other)
	before, err := f.byID(f.ctx, own.User.ID)
	require.NoError(t, err)

	require.NoError(t, f.ChangePassword(f.ctx, f.callerOf(own), oldPassword, newPassword))
	f.assertEnded(other)
	assert.Equal(t, fault.Invalid, f.try(unauthenticated, ownerEmail, oldPassword))
	own, err = f.Refresh(f.ctx, own.RefreshToken)
	require.NoError(t, err)
	f.callerOf(own)

	// A sign-in that read the old password, and finishes only now.
	late, err := f.start(f.ctx, unauthenticated, before, ByPassword)
	require.NoError(t, err)
	f.assertEnded(late)

	require.NoError(t, f.ChangePassword(f.ctx, f.callerOf(f.signIn(newPassword)), newPassword, oldPassword))
	f.assertEnded(own)
}

func TestChangingThePasswordNeedsTheCurrentOneAndCountsGuesses(t *testing.T) {
	f := newFixture(t)
	self := f.callerOf(f.signedUp())
	assert.Equal(t, fault.Forbidden, fault.CodeOf(f.ChangePassword(f.ctx, admin, oldPassword, newPassword)))
	weak := fault.All(f.ChangePassword(f.ctx, self, oldPassword, "short"))
	require.Len(t, weak, 1)
	assert.Equal(t, "newPassword", weak[0].Field)

	for range guessesByPair.Limit {
		require.ErrorIs(t, f.ChangePassword(f.ctx, self, guess, newPassword), errWrongPassword)
	}
	assert.Equal(t, fault.RateLimited, fault.CodeOf(f.ChangePassword(f.ctx, self, oldPassword, newPassword)))
	assert.Empty(t, f.try(from(2), ownerEmail, oldPassword))
}

func TestTheCommandReplacesAPasswordAndEndsEverySession(t *testing.T) {
	f := newFixture(t)
	session := f.signedUp()
	generated, err := f.ReplacePassword(f.ctx, "Owner@example.com")
	require.NoError(t, err)
	f.assertEnded(session)
	assert.Equal(t, fault.Invalid, f.try(unauthenticated, ownerEmail, oldPassword))
	f.signIn(generated)
	assert.Equal(t, fault.NotFound, codeOf(f.ReplacePassword(f.ctx, "nobody@example.com")))
}
