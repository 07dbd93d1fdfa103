package captcha

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"sync"
	"testing"
	"time"

	altcha "github.com/altcha-org/altcha-lib-go/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/captcha/captchatest"
	"hopline/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func newCaptcha(t *testing.T, now func() time.Time) *Captcha {
	return New(testenv.MigratedMongo(t, Schema), now, TestEffort)
}

func solved(t *testing.T, c *Captcha) string {
	t.Helper()
	challenge, err := c.Challenge(t.Context())
	require.NoError(t, err)
	payload, err := captchatest.Solve(t.Context(), challenge)
	require.NoError(t, err)
	return payload
}

func altered(t *testing.T, payload string, change func(*altcha.Payload)) string {
	t.Helper()
	text, err := base64.StdEncoding.DecodeString(payload)
	require.NoError(t, err)
	var p altcha.Payload
	require.NoError(t, json.Unmarshal(text, &p))
	change(&p)
	text, err = json.Marshal(p)
	require.NoError(t, err)
	return base64.StdEncoding.EncodeToString(text)
}

func TestASolutionCountsOnceAcrossServers(t *testing.T) {
	t.Parallel()
	first := newCaptcha(t, time.Now)
	payload := solved(t, first)

	outcomes := make([]error, 4)
	var all sync.WaitGroup
	for i := range outcomes {
		all.Go(func() { outcomes[i] = New(first.db, time.Now, 0).Redeem(t.Context(), payload) })
	}
	all.Wait()
	assert.ElementsMatch(t, []error{nil, errUsed, errUsed, errUsed}, outcomes)

	respelled := altered(t, payload, func(p *altcha.Payload) { p.Solution.Time += 5 })
	assert.Equal(t, errUsed, first.Redeem(t.Context(), respelled))
	assert.NoError(t, first.Redeem(t.Context(), solved(t, first)))
}

func TestOnlyTheSolutionOfAnUnchangedChallengeIsAccepted(t *testing.T) {
	t.Parallel()
	c := newCaptcha(t, time.Now)
	payload := solved(t, c)

	for name, change := range map[string]func(*altcha.Payload){
		"no solution":     func(p *altcha.Payload) { p.Solution = altcha.Solution{} },
		"only the prefix": func(p *altcha.Payload) { p.Solution.DerivedKey = p.Challenge.Parameters.KeyPrefix },
		"not hexadecimal": func(p *altcha.Payload) { p.Solution.DerivedKey = "key" },
		"no signature":    func(p *altcha.Payload) { p.Challenge.Signature = "" },
		"another nonce":   func(p *altcha.Payload) { p.Challenge.Parameters.Nonce = "00" },
		"less work":       func(p *altcha.Payload) { p.Challenge.Parameters.Cost = 1 },
		"a later expiry":  func(p *altcha.Payload) { p.Challenge.Parameters.ExpiresAt++ },
		"empty":           func(p *altcha.Payload) { *p = altcha.Payload{} },
	} {
		assert.Equal(t, errWrong, c.Redeem(t.Context(), altered(t, payload, change)), name)
	}
	assert.Equal(t, errWrong, c.Redeem(t.Context(), solved(t, newCaptcha(t, time.Now))), "another installation's")
	for _, text := range []string{"", "not base64", base64.StdEncoding.EncodeToString([]byte("[]"))} {
		assert.Equal(t, errMalformed, c.Redeem(t.Context(), text), text)
	}
	assert.NoError(t, c.Redeem(t.Context(), payload), "the wrong tries did not spend it")
}

func TestAChallengeExpires(t *testing.T) {
	t.Parallel()
	clock := testenv.NewClock(time.Now())
	c := newCaptcha(t, clock.Now)
	early, late := solved(t, c), solved(t, c)

	clock.Advance(lifetime - time.Second)
	assert.NoError(t, c.Redeem(t.Context(), early))
	clock.Advance(2 * time.Second)
	assert.Equal(t, errExpired, c.Redeem(t.Context(), late))
}

func TestSolvingEndsWithItsContext(t *testing.T) {
	t.Parallel()
	challenge, err := New(testenv.Mongo(t), time.Now, 0).Challenge(t.Context())
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	_, err = captchatest.Solve(ctx, challenge)
	assert.ErrorIs(t, err, context.Canceled)
}
