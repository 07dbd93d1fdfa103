package user

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

func TestAnAccessTokenWorksOnEveryServerForFifteenMinutes(t *testing.T) {
	f := newFixture(t)
	session := f.signedUp()
	assert.True(t, IsAccessToken(session.AccessToken))
	assert.False(t, IsAccessToken(session.RefreshToken))
	assert.WithinDuration(t, f.clock.Now().Add(15*time.Minute), session.AccessExpiresAt, time.Second)

	f.clock.Set(session.AccessExpiresAt.Add(-time.Second))
	assert.Equal(t, session.User.ID, f.another().callerOf(session).User)
	f.clock.Advance(time.Second)
	_, err := f.Verify(f.ctx, session.AccessToken)
	assert.ErrorIs(t, err, errExpiredToken)
}

func TestARefreshInTheSameSecondGivesAnotherAccessToken(t *testing.T) {
	f := newFixture(t)
	first := f.signedUp()
	second, err := f.Refresh(f.ctx, first.RefreshToken)
	require.NoError(t, err)
	assert.NotEqual(t, first.AccessToken, second.AccessToken)
}

func TestOnlyOurOwnAccessTokensAreAccepted(t *testing.T) {
	f := newFixture(t)
	session := f.signedUp()
	sign := func(method jwt.SigningMethod, key any, claim string, value any) string {
		claims := jwt.MapClaims{}
		_, _, err := jwt.NewParser().ParseUnverified(session.AccessToken, claims)
		require.NoError(t, err)
		if claims[claim] = value; value == nil {
			delete(claims, claim)
		}
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		require.NoError(t, err)
		return token
	}
	hs256, key := jwt.SigningMethodHS256, f.signer.accessKey
	require.Empty(t, codeOf(f.Verify(f.ctx, sign(hs256, key, "", nil))), "the unchanged copy")

	for name, token := range map[string]string{
		"empty":             "",
		"unsigned":          sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil),
		"another key":       sign(hs256, f.signer.refreshKey, "", nil),
		"another algorithm": sign(jwt.SigningMethodHS512, key, "", nil),
		"another issuer":    sign(hs256, key, "iss", "other"),
		"another audience":  sign(hs256, key, "aud", "other"),
		"another user":      sign(hs256, key, "sub", "other"),
		"no expiry":         sign(hs256, key, "exp", nil),
		"no session":        sign(hs256, key, "sid", nil),
		"a refresh token":   session.RefreshToken,
	} {
		assert.Equal(t, fault.Unauthenticated, codeOf(f.Verify(f.ctx, token)), name)
	}
}

func TestASpentRefreshTokenEndsItsFamilyAndNoOther(t *testing.T) {
	f := newFixture(t)
	first, other := f.signedUp(), f.signIn(oldPassword)
	latest := first
	for range 2 {
		var err error
		latest, err = f.Refresh(f.ctx, latest.RefreshToken)
		require.NoError(t, err)
		f.callerOf(latest)
	}
	for _, secret := range []string{oldPassword, latest.RefreshToken, latest.AccessToken} {
		assert.NotContains(t, f.stored(), secret)
	}

	assert.Equal(t, fault.Unauthenticated, codeOf(f.Refresh(f.ctx, first.RefreshToken)))
	f.assertEnded(latest)
	assert.Empty(t, codeOf(f.Refresh(f.ctx, other.RefreshToken)))
}

func TestARefreshTokenSentTwiceAtOnceWorksOnce(t *testing.T) {
	f := newFixture(t)
	session := f.signedUp()
	outcomes := together(6, func(int) fault.Code { return codeOf(f.Refresh(f.ctx, session.RefreshToken)) })
	assert.Equal(t, map[fault.Code]int{"": 1, fault.Unauthenticated: 5}, outcomes)
	f.assertEnded(session)
}

func TestAMadeUpRefreshTokenEndsNothing(t *testing.T) {
	f := newFixture(t)
	session := f.signedUp()
	body, sign, _ := strings.Cut(session.RefreshToken, ".")
	for _, token := range []string{".", body, body + "A." + sign, session.AccessToken} {
		assert.Equal(t, fault.Unauthenticated, codeOf(f.Refresh(f.ctx, token)))
		assert.NoError(t, f.SignOut(f.ctx, unauthenticated, token))
	}
	assert.Empty(t, codeOf(f.Refresh(f.ctx, session.RefreshToken)))
}

func TestASessionEndsAfterThirtyDaysUnused(t *testing.T) {
	f := newFixture(t)
	session := f.signedUp()
	for range 2 {
		f.clock.Advance(29 * 24 * time.Hour)
		var err error
		session, err = f.Refresh(f.ctx, session.RefreshToken)
		require.NoError(t, err)
	}
	f.clock.Advance(30 * 24 * time.Hour)
	f.assertEnded(session)
}

func TestEitherTokenSignsOutOnEveryServer(t *testing.T) {
	f := newFixture(t)
	elsewhere := f.another()
	byAccess, byRefresh, other := f.signedUp(), f.signIn(oldPassword), f.signIn(oldPassword)
	elsewhere.callerOf(byAccess)

	require.NoError(t, f.SignOut(f.ctx, f.callerOf(byAccess), ""))
	for range 2 {
		require.NoError(t, f.SignOut(f.ctx, unauthenticated, byRefresh.RefreshToken))
	}
	f.assertEnded(byAccess)
	f.assertEnded(byRefresh)
	f.callerOf(other)
	testenv.Eventually(t, "the other server to refuse the token", func() bool {
		return codeOf(elsewhere.Verify(f.ctx, byAccess.AccessToken)) == fault.Unauthenticated
	})
	assert.Equal(t, fault.Unauthenticated, fault.CodeOf(f.SignOut(f.ctx, unauthenticated, "")))
}

func TestAnOutageIsNotTakenForAnEndedSessionOrAWrongPassword(t *testing.T) {
	f := newFixture(t)
	session := f.signedUp()
	db, err := mongodb.Connect(testenv.MongoURL(t))
	require.NoError(t, err)
	require.NoError(t, db.Client().Disconnect(f.ctx))

	f.store = storeIn(db)
	_, err = f.Verify(f.ctx, session.AccessToken)
	assert.True(t, mongodb.Unreachable(err), err)
	for range guessesByPair.Limit + 1 {
		_, err = f.SignIn(f.ctx, unauthenticated, ownerEmail, oldPassword, "")
		assert.True(t, mongodb.Unreachable(err), err)
	}

	f.store = storeIn(f.opts.DB)
	f.callerOf(session)
	f.signIn(oldPassword)
}
