package user

import (
	"fmt"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mail"
	"hopline/internal/platform/mail/mailtest"
)

var resetLink = regexp.MustCompile(`(?m)^https://example\.com/shorts/app/reset#(\w+)$`)

// mailing is a server that has an SMTP server.
type mailing struct {
	*fixture

	inbox *mailtest.Server
}

func newMailing(t *testing.T, smtp mailtest.Options) mailing {
	t.Helper()
	inbox := mailtest.Start(t, smtp)
	sender, err := mail.New("smtp://"+inbox.Addr, "links@example.com")
	require.NoError(t, err)
	return mailing{newFixture(t, func(o *Options) { o.Mail = sender }), inbox}
}

func (m mailing) delivering() mailing {
	var running sync.WaitGroup
	running.Go(func() { m.DeliverMail(m.ctx) })
	m.t.Cleanup(running.Wait)
	return m
}

// token asks for the owner's reset link, and reads it from the mail.
func (m mailing) token() string {
	m.t.Helper()
	before := len(m.inbox.Received())
	require.NoError(m.t, m.RequestReset(m.ctx, unauthenticated, "Owner@example.com"))
	testenv.Eventually(m.t, "the mail", func() bool { return len(m.inbox.Received()) > before })
	got := m.inbox.Received()[before]
	require.Equal(m.t, []string{ownerEmail}, got.To)
	require.Regexp(m.t, resetLink, got.Text)
	return resetLink.FindStringSubmatch(got.Text)[1]
}

func (m mailing) reset(token, password string) fault.Code {
	return fault.CodeOf(m.ResetPassword(m.ctx, unauthenticated, token, password))
}

func TestAMailedLinkSetsThePasswordOnceAndEndsEverySession(t *testing.T) {
	m := newMailing(t, mailtest.Options{}).delivering()
	session := m.signedUp()
	token := m.token()
	assert.NotContains(t, m.stored(), token[idLength:])
	m.callerOf(session) // Asking changes nothing.

	assert.Equal(t, fault.Invalid, m.reset(token, "short"))
	outcomes := together(4, func(int) fault.Code { return m.reset(token, newPassword) })
	assert.Equal(t, map[fault.Code]int{"": 1, fault.Invalid: 3}, outcomes)
	m.assertEnded(session)
	assert.Equal(t, fault.Invalid, m.try(unauthenticated, ownerEmail, oldPassword))
	m.signIn(newPassword)
}

func TestAResetLetsALockedOutOwnerIn(t *testing.T) {
	m := newMailing(t, mailtest.Options{}).delivering()
	m.create(ownerEmail)
	_, err := m.opts.Limiter.Take(m.ctx, guessesByAccount.Limit, guessesByAccount.For(ownerEmail))
	require.NoError(t, err)
	require.Equal(t, fault.RateLimited, m.try(unauthenticated, ownerEmail, oldPassword))

	require.Empty(t, m.reset(m.token(), newPassword))
	m.signIn(newPassword)
	assert.Equal(t, fault.RateLimited, m.try(from(2), ownerEmail, newPassword))
}

func TestALinkIsVoidedByANewerOneAnHourOrANewPassword(t *testing.T) {
	m := newMailing(t, mailtest.Options{}).delivering()
	self := m.callerOf(m.signedUp())
	replaced, expired := m.token(), m.token()
	assert.Equal(t, fault.Invalid, m.reset(replaced, guess))
	m.clock.Advance(time.Hour)
	assert.Equal(t, fault.Invalid, m.reset(expired, guess))

	overtaken := m.token()
	require.NoError(t, m.ChangePassword(m.ctx, self, oldPassword, newPassword))
	assert.Equal(t, fault.Invalid, m.reset(overtaken, guess))
	m.signIn(newPassword)
}

func TestAMailThatIsRefusedIsSentAgain(t *testing.T) {
	m := newMailing(t, mailtest.Options{Refusals: 1}).delivering()
	m.create(ownerEmail)
	assert.Empty(t, m.reset(m.token(), newPassword))
}

func TestAskingForAResetTellsNothingAndIsLimited(t *testing.T) {
	m := newMailing(t, mailtest.Options{})
	m.create(ownerEmail)
	require.Empty(t, codeOf(m.SetSuspended(m.ctx, admin, m.create("suspended@example.com").ID, true)))
	ask := func(n int, email string) fault.Code { return fault.CodeOf(m.RequestReset(m.ctx, from(n), email)) }

	for _, email := range []string{ownerEmail, "nobody@example.com", "suspended@example.com"} {
		outcomes := together(5, func(i int) fault.Code { return ask(10+i, email) })
		assert.Equal(t, map[fault.Code]int{"": 3, fault.RateLimited: 2}, outcomes, email)
	}
	outcomes := together(12, func(i int) fault.Code { return ask(1, fmt.Sprintf("user%d@example.com", i)) })
	assert.Equal(t, map[fault.Code]int{"": 10, fault.RateLimited: 2}, outcomes)

	for len(m.outbox) > 0 {
		m.deliver(m.ctx, <-m.outbox)
	}
	require.Len(t, m.inbox.Received(), 3)
	for _, got := range m.inbox.Received() {
		assert.Equal(t, []string{ownerEmail}, got.To)
	}
}

func TestAFullQueueRefusesAndChargesNothing(t *testing.T) {
	m := newMailing(t, mailtest.Options{})
	for range maxQueuedMails {
		m.outbox <- outgoing{}
	}
	for range resetMailsByAccount.Limit + 1 {
		assert.Equal(t, fault.Unavailable, fault.CodeOf(m.RequestReset(m.ctx, unauthenticated, ownerEmail)))
	}
}

func TestWrongLinksAreLimited(t *testing.T) {
	m := newMailing(t, mailtest.Options{}).delivering()
	owner := m.create(ownerEmail)
	token := m.token()
	wrong := []string{"", "_", string(owner.ID), token + "A", "AAAAAAAAAAAAAAAA" + token[idLength:]}
	for i := range badLinksByAddress.Limit {
		require.ErrorIs(t, m.ResetPassword(m.ctx, unauthenticated, wrong[i%len(wrong)], newPassword), errBadReset)
	}
	assert.Equal(t, fault.RateLimited, m.reset(token, newPassword))
	assert.NoError(t, m.ResetPassword(m.ctx, from(2), token, newPassword))
}

func TestRightLinksAreNotCountedWhenManyComeTogether(t *testing.T) {
	m := newMailing(t, mailtest.Options{}).delivering()
	m.create(ownerEmail)
	token := m.token()
	// A password that is refused leaves the link unspent.
	assert.Equal(t, map[fault.Code]int{m.reset(token, "short"): 30}, together(30, func(int) fault.Code { return m.reset(token, "short") }))
}

func TestWithoutMailAResetPointsToTheCommand(t *testing.T) {
	f := newFixture(t)
	assert.False(t, f.MailsResets())
	assert.ErrorContains(t, f.RequestReset(f.ctx, unauthenticated, ownerEmail), "hopline reset-password")
}
