package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/captcha/captchatest"
	"hopline/internal/dev/testenv"
)

type quota struct{ LinksPerHour, Remaining int }

func (c *client) quota() quota {
	c.t.Helper()
	return ask[quota](c, `{ it: quota { linksPerHour remaining } }`, nil)
}

// shorten takes headers as names and values in turn.
func (c *client) shorten(headers ...string) page {
	c.t.Helper()
	return c.rest(http.MethodPost, "/api/v1/links", vars{"long_url": "https://example.com/"}, headers...)
}

// This test has the machine to itself: a server that Redis keeps waiting counts alone.
func TestAQuotaHoldsAcrossServersKeysAndAPIs(t *testing.T) {
	in := migrated(t)
	const ten = "--quota-registered=10"
	s, other := in.server(noWorker, ten), in.server(noWorker, ten)
	owner := s.owner("owner@example.com")
	callers := []*client{owner.client, owner.on(other), owner.newKey("CREATE_LINKS").client, owner.newKey("CREATE_LINKS").on(other)}

	assert.Equal(t, map[int]int{http.StatusCreated: 10, http.StatusTooManyRequests: 14},
		atOnce(24, func(i int) int { return callers[i%len(callers)].shorten().status }))
	assert.Equal(t, 10, owner.linkCount())
	assert.Equal(t, quota{10, 0}, owner.on(other).quota())

	inGraphQL := owner.graphql(createLink, vars{"input": vars{"url": "https://example.com/"}})
	assert.Contains(t, inGraphQL.body, "RATE_LIMITED")
	for _, refused := range []page{inGraphQL, owner.shorten()} {
		assert.Regexp(t, `^[1-9]\d*$`, refused.header.Get("Retry-After"))
		assert.Contains(t, refused.header.Get("RateLimit"), `"links";r=0;`)
		assert.Contains(t, refused.header.Get("RateLimit-Policy"), `"links";q=10;w=3600`)
	}
	assert.Equal(t, http.StatusCreated, s.owner("neighbour@example.com").shorten().status)
}

func TestOnlyLinksThatAreMadeAreChargedAndAnAdminCanAllowMore(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker, "--quota-registered=5", "--quota-premium=7")
	owner := s.owner("owner@example.com")
	bulk := func(n int) page {
		inputs := slices.Repeat([]vars{{"url": "https://example.com/"}}, n)
		return owner.graphql(`mutation($inputs: [CreateLinkInput!]!) { createLinks(inputs: $inputs) { userErrors { code } } }`, vars{"inputs": inputs})
	}

	for range 2 {
		assert.Equal(t, http.StatusCreated, owner.shorten("Idempotency-Key", "order-1").status)
	}
	owner.createAll([]string{"https://example.com/a", "javascript:alert(1)", "https://example.com/b"})
	assert.Equal(t, quota{5, 2}, owner.quota())

	assert.Contains(t, bulk(3).body, "RATE_LIMITED")
	hopeless := bulk(6)
	assert.Contains(t, hopeless.body, "LIMIT_EXCEEDED")
	assert.Empty(t, hopeless.header.Get("Retry-After"))
	assert.Equal(t, quota{5, 2}, owner.quota())
	assert.Equal(t, 3, owner.linkCount())

	for _, c := range []struct {
		change string
		limit  int
	}{
		{fmt.Sprintf(`setUserPlan(userId: %q, plan: PREMIUM)`, owner.ID), 7},
		{fmt.Sprintf(`setWorkspacePlan(workspaceId: %q, linksPerHour: 9)`, owner.Workspace), 9},
		{fmt.Sprintf(`setWorkspacePlan(workspaceId: %q, plan: UNLIMITED)`, owner.Workspace), 0},
	} {
		s.must(c.change)
		testenv.Eventually(t, c.change+" takes effect", func() bool { return owner.quota().LinksPerHour == c.limit })
	}
	assert.Empty(t, owner.createAll(slices.Repeat([]string{"https://example.com/"}, 20))[19].UserErrors)
}

func TestNeitherANewAccountNorAForgedAddressBuysMoreLinks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		proxies, forwardedFor string
		elsewhere             int
	}{
		"with no proxy":  {"none", "198.51.100.%d", http.StatusTooManyRequests},
		"behind a proxy": {"127.0.0.1", "198.51.100.%d, 192.0.2.1", http.StatusCreated},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := migrated(t).server(noWorker, "--open-signup", "--quota-registered=2", "--trusted-proxies="+c.proxies)
			var last member
			for i, status := range []int{http.StatusCreated, http.StatusCreated, http.StatusTooManyRequests} {
				last = s.signedIn(s.signUp(fmt.Sprintf("user%d@example.com", i), nil))
				assert.Equal(t, status, last.from(fmt.Sprintf(c.forwardedFor, i)).shorten().status)
			}
			assert.Equal(t, c.elsewhere, last.from("192.0.2.2").shorten().status)
		})
	}
}

func TestAStrangerShortensAfterSolvingAChallenge(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	flags := []string{noWorker, behindProxy, "--anonymous-links", "--quota-anonymous=2"}
	s, other, closed := in.server(flags...), in.server(flags...), in.server(noWorker)
	stranger := s.as("").from("192.0.2.1")

	const shorten = `mutation($solution: String!) { it: createAnonymousLink(url: "https://example.com/", solution: $solution) { code ` + userErrors + ` } }`
	type made struct {
		Code string
		outcome
	}
	solved := func() vars {
		solution, err := captchatest.Solve(t.Context(), ask[json.RawMessage](stranger, `{ it: challenge }`, nil))
		require.NoError(t, err)
		return vars{"solution": solution}
	}

	assert.Equal(t, "FORBIDDEN", closed.as("").refusal(shorten, solved()), "it is off by default")
	assert.Equal(t, "UNAUTHENTICATED", stranger.refusal(createLink, vars{"input": vars{"url": "https://example.com/"}}))
	assert.Equal(t, "INVALID solution", ask[made](stranger, shorten, vars{"solution": "none"}).problems())

	once := solved()
	assert.Equal(t, "https://example.com/", other.location(ask[made](stranger, shorten, once).Code))
	assert.Equal(t, "INVALID solution", ask[made](stranger.on(other), shorten, once).problems())
	assert.Equal(t, quota{2, 1}, stranger.quota())

	assert.NotEmpty(t, ask[made](stranger.on(other), shorten, solved()).Code)
	assert.Equal(t, "RATE_LIMITED", stranger.refusal(shorten, solved()))
	assert.NotEmpty(t, ask[made](stranger.from("192.0.2.2"), shorten, solved()).Code)
}

func TestEachKeyHasARequestRateAndRedirectsHaveNone(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker, "--request-rate=2")
	code := s.mustCreate(vars{"url": "https://example.com/"}).Code
	busy, idle := s.newKey("READ_LINKS"), s.newKey("READ_LINKS")

	assert.Equal(t, 1, busy.linkCount())
	assert.Contains(t, busy.rest(http.MethodGet, "/api/v1/links", nil).header.Get("RateLimit"), `"requests";r=0;`)
	assert.Equal(t, "RATE_LIMITED", busy.refusal(countLinks, nil))
	assert.Equal(t, http.StatusTooManyRequests, busy.rest(http.MethodGet, "/api/v1/links", nil).status)

	assert.Equal(t, 1, idle.linkCount())
	for range 3 {
		assert.Equal(t, 1, s.linkCount(), "the admin key has no rate")
		s.location(code)
	}
}

func TestWithRedisDownPeopleSignInAndEachServerKeepsTheQuota(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	in.redis.Kill()
	s := in.server(noWorker, "--quota-registered=2")
	owner := s.owner("owner@example.com")
	assert.Empty(t, s.signIn(owner.Email, goodPassword).UserErrors)

	for _, status := range []int{http.StatusCreated, http.StatusCreated, http.StatusTooManyRequests} {
		assert.Equal(t, status, owner.shorten().status)
	}
}

func TestOtherChangesCountAsEditsAcrossAnAccountsKeys(t *testing.T) {
	t.Parallel()
	// Without Redis the one server counts by itself, however long Redis would have kept it waiting.
	in := migrated(t)
	in.redis.Kill()
	owner := in.server(noWorker).owner("owner@example.com")
	const rename = `mutation { renameWorkspace(name: "Team") { userErrors { code } } }`
	assert.Contains(t, owner.graphql(rename, nil).header.Get("RateLimit"), `"edits";r=19999;`)
	manager, reader := owner.newKey("MANAGE"), owner.newKey("READ_LINKS")

	assert.Contains(t, reader.graphql(rename, nil).body, "FORBIDDEN")
	assert.NotContains(t, owner.shorten().header.Get("RateLimit"), "edits")
	revoked := owner.graphql(`mutation($id: ID!) { revokeApiKey(id: $id) { userErrors { code } } }`, vars{"id": reader.ID})
	assert.NotContains(t, revoked.header.Get("RateLimit"), "edits")
	assert.Contains(t, manager.graphql(rename, nil).header.Get("RateLimit"), `"edits";r=19996;`)
}

func TestHeadersHaveALimit(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	assert.Equal(t, http.StatusOK, s.get("/healthz", "Cookie", strings.Repeat("a", 31<<10)).status)
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, s.get("/healthz", "Cookie", strings.Repeat("a", 40<<10)).status)
}
