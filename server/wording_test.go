package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func TestAnAdminIsGivenNamesBesideIds(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	owner := s.owner("owner@example.com")
	owner.must(`renameWorkspace(name: "Shop")`)
	claim := owner.addDomain("go.shop.example")
	sale := owner.mustCreate(vars{"url": "https://example.com/", "alias": "sale"})
	require.Empty(t, s.report(sale.Code))
	type names struct{ WorkspaceName, ShortURL, TargetName string }
	list := func(field, fields string) []names {
		return ask[struct{ Nodes []names }](s.client, `{ it: `+field+` { nodes { `+fields+` } } }`, nil).Nodes
	}

	shop := names{WorkspaceName: "Shop"}
	assert.Equal(t, []names{shop}, list("reviewQueue", "workspaceName"))
	assert.Equal(t, []names{shop}, list("allDomains", "workspaceName"))
	assert.Equal(t, shop, ask[names](s.client, `{ it: inspectLink(shortUrl: "sale") { workspaceName } }`, nil))

	s.must(fmt.Sprintf(`markDomainVerified(id: %q)`, claim.ID))
	assert.Equal(t, []names{shop}, list("installationAuditLog(first: 1)", "workspaceName"))

	s.must(fmt.Sprintf(`takeDown(subject: {linkId: %q}, reason: "Phishing")`, sale.ID))
	s.must(fmt.Sprintf(`takeDown(subject: {workspaceId: %q}, reason: "Phishing")`, owner.Workspace))
	assert.ElementsMatch(t, []names{shop, {ShortURL: sale.ShortURL}}, list("takedowns", "workspaceName shortUrl"))
	assert.Equal(t, []names{{TargetName: "Shop"}, {TargetName: "Shop"}, {TargetName: sale.ShortURL}},
		list("installationAuditLog(first: 3)", "targetName"))
	assert.Equal(t, []names{{TargetName: owner.Email}}, list("auditLog(first: 1)", "targetName"), "the owner left the default workspace")
}

func TestMessagesGiveWaitsInWordsAndNoTimesInUTC(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	clock := testenv.NewClock(time.Now())
	in.now = clock.Now
	s := in.server(noWorker, "--quota-registered=1")
	owner := s.owner("owner@example.com")
	owner.mustCreate(vars{"url": "https://example.com/"})
	_, message := owner.try(createLink, vars{"input": vars{"url": "https://example.com/"}}, nil)
	assert.Regexp(t, `Try again in (1 hour|\d+ minutes)\. An admin of this installation can raise it`, message)

	hence := func(d time.Duration) string { return clock.Now().Add(d).Format(time.RFC3339) }
	key := s.newKeyFrom(vars{"name": "brief", "scopes": everyScope, "expiresAt": hence(time.Hour)})
	for _, field := range []string{
		fmt.Sprintf(`createApiKey(input: {name: "longer", scopes: [MANAGE], expiresAt: %q})`, hence(2*time.Hour)),
		fmt.Sprintf(`createLink(input: {url: "https://example.com/", expiresAt: %q})`, hence(-time.Hour)),
		fmt.Sprintf(`createLink(input: {url: "https://example.com/", startsAt: %q, expiresAt: %q})`, hence(2*time.Hour), hence(time.Hour)),
	} {
		refused := ask[outcome](key.client, `mutation { it: `+field+` { `+userErrors+` } }`, nil).UserErrors
		require.Len(t, refused, 1, field)
		assert.NotRegexp(t, `\d:\d\dZ`, refused[0].Message)
	}
}
