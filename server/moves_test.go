package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/captcha/captchatest"
	"hopline/internal/dev/testenv"
)

// moveLinks returns each link's problems, or else those of the whole call.
func (c *client) moveLinks(to string, ids ...string) (problems []string) {
	c.t.Helper()
	got := ask[struct {
		Results []outcome
		outcome
	}](c, `mutation($ids: [ID!]!, $to: ID!) { it: moveLinks(ids: $ids, toWorkspaceId: $to) { results { `+userErrors+` } `+userErrors+` } }`, vars{"ids": ids, "to": to})
	for _, result := range got.Results {
		problems = append(problems, result.problems())
	}
	if problems == nil {
		return []string{got.problems()}
	}
	return problems
}

func (c *client) mustMove(to string, ids ...string) {
	c.t.Helper()
	require.Equal(c.t, make([]string, len(ids)), c.moveLinks(to, ids...))
}

// another makes a further workspace for the user, and returns them as they act in it.
func (m member) another(name string) member {
	m.t.Helper()
	m.Workspace = ask[struct{ Workspace struct{ ID string } }](m.client,
		`mutation($name: String!) { it: createWorkspace(name: $name) { workspace { id } } }`, vars{"name": name}).Workspace.ID
	m.client = m.in(m.Workspace)
	return m
}

// awaitAnswer waits until a query's answer contains the text.
func (c *client) awaitAnswer(query, text string) {
	c.t.Helper()
	testenv.Eventually(c.t, query+" gives "+text, func() bool {
		time.Sleep(50 * time.Millisecond)
		return strings.Contains(c.graphql(query, nil).body, text)
	})
}

func (c *client) awaitTotals(clicks, conversions int) {
	c.t.Helper()
	c.awaitAnswer(`{ stats { clicks conversions } }`, fmt.Sprintf(`{"clicks":%d,"conversions":%d}`, clicks, conversions))
}

func TestAMovedLinkTakesItsCodesHistoryAndClicksAlong(t *testing.T) {
	t.Parallel()
	in, clock := migrated(t), testenv.NewClock(time.Now())
	in.now = clock.Now
	s := in.server()
	old := s.owner("ada@example.com")
	sale := old.mustCreate(vars{"url": "https://example.com/sale", "alias": "sale", "tags": []string{"spring"}, "trackConversions": true})
	old.mustCreate(vars{"url": "https://example.com/stays", "alias": "stays", "tags": []string{"spring"}})
	require.Empty(t, old.update(sale.ID, vars{"alias": "offer"}).UserErrors)
	early, later := s.clickID("sale"), s.clickID("offer")
	s.location("stays")
	require.True(t, old.convert(early, "sale", "1001", dollars(500)).Created)
	old.awaitTotals(3, 1)

	clock.Advance(5 * time.Minute) // The new workspace is younger than the clicks.
	next := old.another("Marketing")
	old.mustMove(next.Workspace, sale.ID)
	next.answers(`{"clickCount": 2, "codes": ["offer", "sale"], "createdBy": "ada@example.com"}`, `{ it: link(code: "sale") { clickCount codes createdBy } }`)
	old.answers(`{"nodes": [{"code": "stays"}]}`, `{ it: links { nodes { code } } }`)
	assert.Contains(t, s.location("sale"), "https://example.com/sale?")
	next.answers(`{"nodes": [{"fields": ["workspace"], "actorName": "ada@example.com"}, {"fields": ["alias"], "actorName": "ada@example.com"}, {"fields": [], "actorName": "ada@example.com"}]}`,
		fmt.Sprintf(`{ it: linkHistory(linkId: %q) { nodes { fields actorName } } }`, sale.ID))

	assert.Equal(t, "NOT_FOUND input.clickId", old.convert(later, "sale", "1002", nil).problems())
	assert.True(t, next.convert(later, "sale", "1002", nil).Created, "a click id from before the move")
	next.convert(early, "sale", "1001", dollars(500))
	next.awaitTotals(3, 2)
	old.awaitTotals(1, 0)
	next.answers(`{"clicks": 3, "conversions": 2}`, `{ it: stats(tag: "spring") { clicks conversions } }`)
	old.answers(`{"clicks": 1, "conversions": 0}`, `{ it: stats(tag: "spring") { clicks conversions } }`)
	for _, export := range []string{"links", "clicks", "conversions"} {
		assert.Contains(t, next.rest(http.MethodGet, "/api/v1/exports/"+export, nil).body, "offer", export)
		assert.NotContains(t, old.rest(http.MethodGet, "/api/v1/exports/"+export, nil).body, "offer", export)
	}
	const log = `{ auditLog { nodes { action actorName } } }`
	old.awaitAnswer(log, `{"action":"link.moved_out","actorName":"ada@example.com"}`)
	next.awaitAnswer(log, `{"action":"link.moved_in","actorName":"ada@example.com"}`)

	got := next.rest(http.MethodPost, "/api/v1/links/offer/move", vars{"to_workspace_id": old.Workspace})
	require.Equal(t, http.StatusOK, got.status, got.body)
	old.awaitTotals(4, 2)
	next.awaitTotals(0, 0)
}

func TestClicksThatArriveDuringMovesCountOnce(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s, other := in.server(), in.server()
	first := s.owner("ada@example.com")
	second := first.another("Marketing")
	busy := first.mustCreate(vars{"url": "https://example.com/", "alias": "busy"})
	other.awaitStatus("/busy+", http.StatusOK)

	const moves, visits = 5, 20
	for range moves {
		assert.Equal(t, map[int]int{http.StatusFound: visits}, atOnce(visits, func(i int) int {
			if i == 0 {
				first.mustMove(second.Workspace, busy.ID)
			}
			return other.get("/busy").status
		}))
		first, second = second, first
	}
	first.awaitTotals(moves*visits, 0)
	second.awaitTotals(0, 0)
	assert.Equal(t, moves*visits, first.stats("busy", "UTC").Clicks)
}

func TestAMoveIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	old, stranger := s.owner("ada@example.com"), s.owner("stranger@example.com")
	next := old.another("Marketing")
	live, trashed, foreign := old.mustCreate(vars{"url": "https://example.com/"}), old.mustCreate(vars{"url": "https://example.com/"}), stranger.mustCreate(vars{"url": "https://example.com/"})
	old.must(fmt.Sprintf(`deleteLink(id: %q)`, trashed.ID))

	assert.Equal(t, []string{"NOT_FOUND toWorkspaceId"}, old.moveLinks(stranger.Workspace, live.ID))
	assert.Equal(t, []string{"INVALID toWorkspaceId"}, old.moveLinks(old.Workspace, live.ID))
	assert.Equal(t, []string{"LIMIT_EXCEEDED ids"}, old.moveLinks(next.Workspace, make([]string, 1001)...))
	key := old.newKey(everyScope...)
	assert.Equal(t, http.StatusForbidden, key.rest(http.MethodPost, "/api/v1/links/"+live.Code+"/move", vars{"to_workspace_id": next.Workspace}).status)
	assert.Equal(t, []string{"NOT_FOUND ids.0", "", "NOT_FOUND ids.2", "", "NOT_FOUND ids.4"}, old.moveLinks(next.Workspace, trashed.ID, live.ID, foreign.ID, live.ID, "nonsense"))
	assert.Equal(t, []int{0, 1, 1}, []int{old.linkCount(), next.linkCount(), stranger.linkCount()})
}

func TestTheOldWorkspaceLosesSightOfAMovedLink(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	old := s.owner("ada@example.com")
	next := old.another("Marketing")
	const secret = "https://example.com/secret"
	create := func(by member, key string) page {
		return by.rest(http.MethodPost, "/api/v1/links", vars{"long_url": secret, "reuse_existing": true}, "Idempotency-Key", key)
	}
	require.Equal(t, http.StatusCreated, create(old, "first").status)
	moved := ask[struct{ Nodes []shortLink }](old.client, `{ it: links { nodes { id code } } }`, nil).Nodes[0]
	bundle := ask[struct{ Bundle struct{ ID string } }](old.client,
		`mutation($id: ID!) { it: createBundle(input: {name: "All", public: true, linkIds: [$id]}) { bundle { id } } }`, vars{"id": moved.ID}).Bundle.ID
	report := old.share(vars{"linkId": moved.ID}, nil)
	require.Empty(t, s.opening(report, nil))
	require.Contains(t, s.get("/-/b/"+bundle).body, moved.Code)

	old.mustMove(next.Workspace, moved.ID)
	assert.Equal(t, "gone", s.opening(report, nil))
	testenv.Eventually(t, "the bundle's page drops the link", func() bool { return !strings.Contains(s.get("/-/b/"+bundle).body, moved.Code) })
	replay := create(old, "first")
	assert.Equal(t, http.StatusNotFound, replay.status)
	assert.Contains(t, replay.body, "moved to another workspace")
	assert.Equal(t, http.StatusCreated, create(old, "second").status, "the moved link is not reused")
}

func TestABrandedLinkMovesAfterItsDomain(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	old := s.owner("ada@example.com")
	next := old.another("Marketing")
	verify := func(c claim) { s.must(fmt.Sprintf(`markDomainVerified(id: %q)`, c.ID)) }
	held, wanted := old.addDomain(brand), next.addDomain(brand)
	verify(held)
	branded, plain := old.mustCreate(vars{"url": "https://example.com/", "alias": "menu", "domain": brand}), old.mustCreate(vars{"url": "https://example.com/"})

	assert.Equal(t, []string{"INVALID ids.0", ""}, old.moveLinks(next.Workspace, branded.ID, plain.ID))
	s.at(brand).location("menu")
	old.must(fmt.Sprintf(`removeDomain(id: %q)`, held.ID))
	verify(wanted)
	old.mustMove(next.Workspace, branded.ID)
	s.at(brand).location("menu")
	next.awaitTotals(2, 0)
}

func TestTakingDownItsOldWorkspaceLiftsNoCautionFromAMovedLink(t *testing.T) {
	t.Parallel()
	s := migrated(t).server("--caution-page")
	old := s.owner("ada@example.com")
	suspect := old.mustCreate(vars{"url": "https://pаypal.example/login", "fallbackUrl": "https://bit.ly/x"})
	s.awaitStatus("/"+suspect.Code, http.StatusOK)
	s.must(`pauseQueue(queue: "spam-score")`)
	old.mustMove(old.another("Marketing").Workspace, suspect.ID)
	s.must(fmt.Sprintf(`takeDown(subject: {workspaceId: %q}, reason: "Phishing")`, old.Workspace))
	assert.Len(t, s.waiting(), 1, "its case, on which the caution page depends")
}

func TestAMovedConversionWhoseOrderNumberWasTakenStillCountsOnce(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	old := s.owner("ada@example.com")
	next, tracked := old.another("Marketing"), vars{"url": "https://example.com/", "trackConversions": true}
	moved, resident := old.mustCreate(tracked), next.mustCreate(tracked)
	click := s.clickID(moved.Code)
	old.convert(click, "sale", "1001", dollars(500))
	next.convert(s.clickID(resident.Code), "sale", "1001", dollars(7))
	old.mustMove(next.Workspace, moved.ID)
	next.awaitTotals(2, 2)
	assert.Equal(t, 500, next.convert(click, "sale", "1001", dollars(500)).Conversion.Amount)
	next.mustMove(old.Workspace, resident.ID)
	next.awaitTotals(1, 1)
	assert.False(t, next.convert(click, "sale", "1001", dollars(500)).Created)
}

func TestAnAdminMovesTheLinksOfAnyWorkspace(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	first, second, heir := s.owner("first@example.com"), s.owner("second@example.com"), s.owner("heir@example.com")
	shorten := func(m member) string { return m.mustCreate(vars{"url": "https://example.com/"}).ID }
	trashed := shorten(first)
	first.must(withID("deleteLink", trashed))
	assert.Equal(t, []string{"", "", "INVALID toWorkspaceId", "NOT_FOUND ids.3"}, s.moveLinks(heir.Workspace, shorten(first), shorten(second), shorten(heir), trashed))
	assert.Equal(t, []int{0, 0, 3}, []int{first.linkCount(), second.linkCount(), heir.linkCount()})
	testenv.Eventually(t, "its owner can see what happened", func() bool { return slices.Contains(second.actionsIn("auditLog"), "link.moved_out") })

	blocked := shorten(first)
	s.must(fmt.Sprintf(`setWorkspaceSuspended(workspaceId: %q, suspended: true)`, first.Workspace))
	move := fmt.Sprintf(`mutation { moveLinks(ids: [%q], toWorkspaceId: %q) { userErrors { code } } }`, blocked, heir.Workspace)
	assert.Equal(t, "FORBIDDEN", s.refusal(move, nil), "a move lifts no suspension")
}

func TestAnAdminMovesAnAnonymousLink(t *testing.T) {
	t.Parallel()
	s := migrated(t).server("--anonymous-links")
	owner := s.owner("ada@example.com")
	solution, err := captchatest.Solve(t.Context(), ask[json.RawMessage](s.client, `{ it: challenge }`, nil))
	require.NoError(t, err)
	made := ask[shortLink](s.as(""), `mutation($solution: String!) { it: createAnonymousLink(url: "https://example.com/", solution: $solution) { shortUrl } }`, vars{"solution": solution})
	found := ask[struct{ ID, WorkspaceID string }](s.client, `query($url: String) { it: inspectLink(shortUrl: $url) { id workspaceId } }`, vars{"url": made.ShortURL})
	s.in(found.WorkspaceID).mustMove(owner.Workspace, found.ID)
	assert.Equal(t, 1, owner.linkCount())
}

func TestLinksAreListedByTheirCreator(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	owner := s.owner("ada@example.com")
	leaver := s.join(owner.client, "bob@example.com", "OWNER")
	owner.mustCreate(vars{"url": "https://example.com/", "alias": "adas"})
	leaver.mustCreate(vars{"url": "https://example.com/", "alias": "typed", "tags": []string{"spring"}})
	byKey := leaver.newKey("CREATE_LINKS").mustCreate(vars{"url": "https://example.com/", "alias": "by-key"})
	owner.must(fmt.Sprintf(`removeMember(userId: %q)`, leaver.ID))

	listing := func(more string) string {
		return fmt.Sprintf(`{ it: links(filter: {creatorId: %q%s}) { totalCount nodes { code createdBy } } }`, leaver.ID, more)
	}
	const typed, ofKey = `{"code": "typed", "createdBy": "bob@example.com"}`, `{"code": "by-key", "createdBy": "partner"}`
	owner.answers(`{"totalCount": 2, "nodes": [`+ofKey+`, `+typed+`]}`, listing(""))
	owner.answers(`{"totalCount": 1, "nodes": [`+typed+`]}`, listing(`, tag: "spring"`))
	for _, path := range []string{"/api/v1/links", "/api/v1/exports/links"} {
		got := owner.rest(http.MethodGet, path+"?creator_id="+leaver.ID, nil).body
		assert.Contains(t, got, "by-key")
		assert.NotContains(t, got, "adas")
	}
	assert.Contains(t, owner.rest(http.MethodGet, "/api/v1/links/typed", nil).body, `"created_by":"bob@example.com"`)

	next := owner.another("Archive")
	owner.mustMove(next.Workspace, byKey.ID)
	next.answers(`{"totalCount": 1, "nodes": [`+ofKey+`]}`, listing(""))
}

func TestErasingTheOldWorkspaceAtOnceTakesNothingFromAMovedLink(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker)
	old := s.owner("ada@example.com")
	next := old.another("Marketing")
	hats := old.mustCreate(vars{"url": "https://example.com/", "alias": "shop/hats", "trackConversions": true})
	require.Empty(t, old.update(hats.ID, vars{"title": "Hats"}).UserErrors)
	require.True(t, old.convert(s.clickID("shop/hats"), "sale", "1001", nil).Created)
	old.mustMove(next.Workspace, hats.ID)
	next.must(withID("deleteWorkspace", old.Workspace))
	next.must(withID("eraseWorkspace", old.Workspace))

	in.worker()
	s.awaitGone(`{ allWorkspaces { nodes { id } } }`, old.Workspace)
	next.awaitTotals(1, 1)
	next.answers(`{"nodes": [{"fields": ["workspace"]}, {"fields": ["title"]}, {"fields": []}]}`, fmt.Sprintf(`{ it: linkHistory(linkId: %q) { nodes { fields } } }`, hats.ID))
	next.mustCreate(vars{"url": "https://example.com/", "alias": "shop/caps"})
	s.location("shop/hats")
}
