package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mail/mailtest"
)

func TestAPasswordIsResetByMail(t *testing.T) {
	t.Parallel()
	box := mailtest.Start(t, mailtest.Options{})
	s := migrated(t).server(noWorker, "--smtp-url=smtp://"+box.Addr, "--mail-from=Hopline <links@example.com>", "--base-url=https://example.com/go")
	user, nobody := s.join(s.client, "viewer@example.com", "VIEWER"), s.as("")
	const request = `requestPasswordReset(email: %q) { done userErrors { message } }`

	unknown := nobody.graphql(aliased(1, fmt.Sprintf(request, "unknown@example.com")), nil)
	known := nobody.graphql(aliased(1, fmt.Sprintf(request, user.Email)), nil)
	assert.Equal(t, unknown.body, known.body)

	testenv.Eventually(t, "a mail arrives", func() bool { return len(box.Received()) > 0 })
	mail := box.Received()[0]
	assert.Contains(t, mail.To, user.Email)
	assert.Contains(t, mail.From, "links@example.com")
	link := regexp.MustCompile(`https://example\.com/go/app/reset#(\S+)`).FindStringSubmatch(mail.Text)
	require.NotNil(t, link, mail.Text)

	reset := fmt.Sprintf(`resetPassword(token: %q, newPassword: "so sweet and so cold")`, link[1])
	nobody.must(reset)
	assert.Equal(t, "INVALID token", nobody.attempt(reset), "it works once")
	user.awaitRefusal("UNAUTHENTICATED")
	assert.NotEmpty(t, s.signIn(user.Email, goodPassword).UserErrors)
	assert.Empty(t, s.signIn(user.Email, "so sweet and so cold").UserErrors)
	assert.NotContains(t, s.out.String(), link[1])

	assert.Equal(t, "RATE_LIMITED", nobody.refusal(aliased(4, fmt.Sprintf(request, "unknown@example.com")), nil), "each alias counts")
}

func TestWithoutMailAPasswordIsResetByTheCommand(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker)
	user := s.join(s.client, "viewer@example.com", "VIEWER")
	assert.Contains(t, s.as("").graphql(`mutation { requestPasswordReset(email: "viewer@example.com") { userErrors { message } } }`, nil).body,
		"hopline reset-password")

	require.ErrorContains(t, in.run("reset-password", "unknown@example.com"), "unknown@example.com")
	out, err := in.command("reset-password", "Viewer@example.com")
	require.NoError(t, err)

	user.awaitRefusal("UNAUTHENTICATED")
	assert.NotEmpty(t, s.signIn(user.Email, goodPassword).UserErrors)
	assert.Empty(t, s.signIn(user.Email, strings.TrimSpace(out)).UserErrors)
	assert.Contains(t, s.graphql(`{ installationAuditLog(first: 1) { nodes { action actorId } } }`, nil).body, `"user.password_reset","actorId":null`)
}
