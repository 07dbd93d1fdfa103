package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/captcha/captchatest"
	"hopline/internal/dev/testenv"
)

type trashedLink struct {
	ID, URL, ActorName  string
	DeletedAt, ErasesAt time.Time
}

func (c *client) trash() []trashedLink {
	c.t.Helper()
	return ask[struct{ Nodes []trashedLink }](c, `{ it: trashedLinks { nodes { id url actorName deletedAt erasesAt } } }`, nil).Nodes
}

// each runs a bulk mutation, such as "recoverLinks", and returns the problems of each link.
func (c *client) each(mutation string, ids ...string) (problems []string) {
	c.t.Helper()
	got := ask[struct{ Results []outcome }](c, `mutation($ids: [ID!]!) { it: `+mutation+`(ids: $ids) { results { `+userErrors+` } } }`, vars{"ids": ids})
	for _, result := range got.Results {
		problems = append(problems, result.problems())
	}
	return problems
}

// mustEach is [client.each] for a call that has to work for every link.
func (c *client) mustEach(mutation string, ids ...string) {
	c.t.Helper()
	require.Equal(c.t, make([]string, len(ids)), c.each(mutation, ids...), mutation)
}

// deeds gives a link's history, oldest first, as its kinds and their authors.
func (c *client) deeds(id string) (deeds []string) {
	c.t.Helper()
	type version struct {
		Kinds     []string
		ActorName string
	}
	for _, v := range ask[struct{ Nodes []version }](c, `query($id: ID!) { it: linkHistory(linkId: $id) { nodes { kinds actorName } } }`, vars{"id": id}).Nodes {
		deeds = append([]string{fmt.Sprint(v.Kinds, v.ActorName)}, deeds...)
	}
	return deeds
}

func (c *client) bundled(b linkBundle) (codes []string) {
	c.t.Helper()
	got := ask[struct{ Links struct{ Nodes []shortLink } }](c, `query($id: ID!) { it: bundle(id: $id) { links { nodes { code } } } }`, vars{"id": b.ID})
	for _, l := range got.Links.Nodes {
		codes = append(codes, l.Code)
	}
	return codes
}

type erasure struct {
	ActorName string
	Details   map[string]string
}

func (c *client) erasures() (all []erasure) {
	c.t.Helper()
	type entry struct {
		Action string
		erasure
	}
	for _, e := range ask[struct{ Nodes []entry }](c, `{ it: auditLog { nodes { action actorName details } } }`, nil).Nodes {
		if e.Action == "link.erased" {
			all = append(all, e.erasure)
		}
	}
	return all
}

func TestARecoveredLinkHasItsCodesSettingsHistoryClicksAndBundles(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(privateEgress)
	owner := s.owner("owner@example.com")
	editor, hook := s.join(owner.client, "editor@example.com", "EDITOR"), owner.partner("LINK_RECOVERED")
	printed := owner.mustCreate(vars{"url": "https://example.com/", "alias": "first", "tags": []string{"print"}, "title": "Poster", "maxClicks": 9})
	other, added := owner.mustCreate(vars{"url": "https://example.com/", "alias": "other"}), owner.mustCreate(vars{"url": "https://example.com/", "alias": "added"})
	require.Empty(t, owner.update(printed.ID, vars{"alias": "second"}).UserErrors)
	spring := owner.createBundle(vars{"name": "Spring", "linkIds": []string{printed.ID, other.ID}})
	s.location("first")
	owner.awaitVisits("second", 1)
	const read = `query($id: ID!) { it: link(id: $id) { codes url title tags maxClicks spentClicks createdAt stats { clicks } } }`
	const search = `{ it: links(filter: {search: "poster", tag: "print", clicked: true}) { totalCount } }`
	before := ask[vars](owner.client, read, vars{"id": printed.ID})

	editor.mustEach("deleteLinks", printed.ID)
	assert.Equal(t, http.StatusGone, s.get("/first").status)
	assert.Equal(t, http.StatusGone, s.get("/second").status)
	assert.Nil(t, ask[vars](owner.client, read, vars{"id": printed.ID}))
	assert.Zero(t, ask[struct{ TotalCount int }](owner.client, search, nil).TotalCount)
	assert.Equal(t, "NOT_FOUND id", owner.update(printed.ID, vars{"title": "New"}).problems())
	assert.Equal(t, []string{"other"}, owner.bundled(spring))
	trashed := owner.trash()
	require.Len(t, trashed, 1)
	assert.Equal(t, editor.Email, trashed[0].ActorName)
	assert.Equal(t, 30*24*time.Hour, trashed[0].ErasesAt.Sub(trashed[0].DeletedAt))
	assert.Empty(t, s.trash(), "it is another workspace's")
	// The worker has dealt with the delete once it has counted a later click.
	s.location("other")
	owner.awaitVisits("other", 1)
	owner.must(fmt.Sprintf(`addBundleLinks(id: %q, linkIds: [%q])`, spring.ID, added.ID))

	assert.Equal(t, []string{"", "NOT_FOUND ids.1"}, owner.each("recoverLinks", printed.ID, other.ID))
	assert.Equal(t, before, ask[vars](owner.client, read, vars{"id": printed.ID}))
	assert.Equal(t, printed.URL, s.location("first"))
	assert.Equal(t, printed.URL, s.location("second"))
	assert.Equal(t, []string{"second", "other", "added"}, owner.bundled(spring))
	assert.Equal(t, []string{"[CREATED]" + owner.Email, "[UPDATED]" + owner.Email, "[DELETED]" + editor.Email, "[RECOVERED]" + owner.Email}, owner.deeds(printed.ID))
	assert.Empty(t, owner.trash())
	assert.Equal(t, "second", hook.await("link.recovered").Data.Link.Code)
	testenv.Eventually(t, "a search finds it", func() bool { return ask[struct{ TotalCount int }](owner.client, search, nil).TotalCount == 1 })
}

func TestTheTrashIsNoWayOutOfABlock(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	owner := s.owner("owner@example.com")
	create := func(host string) shortLink {
		return owner.mustCreate(vars{"url": "https://" + host + ".example/", "alias": host})
	}
	before, byID, byHost, listed, cleared := create("before"), create("id"), create("host"), create("listed"), create("cleared")
	takeDown := func(subject, value string) {
		s.must(fmt.Sprintf(`takeDown(subject: {%s: %q}, reason: "Phishing")`, subject, value))
	}
	takeDown("linkId", before.ID)
	takeDown("linkId", cleared.ID)
	all := []string{before.ID, byID.ID, byHost.ID, listed.ID, cleared.ID}

	owner.mustEach("deleteLinks", all...)
	takeDown("linkId", byID.ID)
	takeDown("host", "host.example")
	s.must(`addListEntry(list: BLOCK, entry: "listed.example")`)
	s.must(fmt.Sprintf(`undoTakedown(subject: {linkId: %q})`, cleared.ID))
	owner.mustEach("recoverLinks", all...)

	for _, code := range []string{"before", "id", "host", "listed"} {
		assert.Equal(t, http.StatusForbidden, s.get("/"+code).status, code)
	}
	assert.Equal(t, cleared.URL, s.location("cleared"))
}

func TestAnErasedLinkLeavesOnlyItsCodesAndWhoErasedIt(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker)
	owner := s.owner("owner@example.com")
	editor, key := s.join(owner.client, "editor@example.com", "EDITOR"), owner.newKey("CREATE_LINKS")
	created := key.mustCreate(vars{"url": "https://example.com/", "alias": "sale"})
	assert.Equal(t, []string{"NOT_FOUND ids.0"}, owner.each("eraseLinks", created.ID), "only the trash is erased")
	editor.mustEach("deleteLinks", created.ID)

	owner.mustEach("eraseLinks", created.ID)
	assert.Empty(t, owner.trash())
	assert.Equal(t, []string{"NOT_FOUND ids.0"}, owner.each("recoverLinks", created.ID))
	assert.Equal(t, http.StatusGone, s.get("/sale").status)
	assert.Equal(t, "ALIAS_TAKEN input.alias", owner.create(vars{"url": "https://example.com/", "alias": "sale"}).problems())
	details := map[string]string{"shortUrl": created.ShortURL, "createdBy": "partner", "deletedBy": editor.Email}
	in.worker()
	testenv.Eventually(t, "the erasure is in the log", func() bool { return len(owner.erasures()) > 0 })
	assert.Equal(t, []erasure{{owner.Email, details}}, owner.erasures())
}

func TestAnAdminErasesAnonymousLinksWhichHaveNoOwner(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker, "--anonymous-links=true")
	solution, err := captchatest.Solve(t.Context(), ask[json.RawMessage](s.client, `{ it: challenge }`, nil))
	require.NoError(t, err)
	made := ask[shortLink](s.as(""), `mutation($solution: String!) { it: createAnonymousLink(url: "https://example.com/", solution: $solution) { shortUrl } }`, vars{"solution": solution})
	found := ask[struct{ ID, WorkspaceID string }](s.client, `query($url: String) { it: inspectLink(shortUrl: $url) { id workspaceId } }`, vars{"url": made.ShortURL})

	admin := s.in(found.WorkspaceID)
	admin.mustEach("deleteLinks", found.ID)
	require.Len(t, admin.trash(), 1)
	admin.mustEach("eraseLinks", found.ID)
	assert.Empty(t, admin.trash())
}

func TestTheTrashErasesALinkWhenItsTimeIsOver(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	skip := in.setClock(time.Now())
	s := in.server("--trash-retention=2h", "--expiry-sweep-interval=1s")
	early, late := s.mustCreate(vars{"url": "https://example.com/early"}), s.mustCreate(vars{"url": "https://example.com/late"})
	s.mustEach("deleteLinks", early.ID)
	skip(time.Hour)
	s.mustEach("deleteLinks", late.ID)
	require.Len(t, s.trash(), 2)

	skip(time.Hour)
	testenv.Eventually(t, "the erasure is in the log", func() bool { return len(s.erasures()) == 1 })
	assert.Equal(t, []string{"NOT_FOUND ids.0", ""}, s.each("recoverLinks", early.ID, late.ID))
}

func TestTheTrashHasRESTRoutes(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	for _, code := range []string{"kept", "gone"} {
		s.mustCreate(vars{"url": "https://example.com/" + code, "alias": "shop/" + code})
		require.Equal(t, http.StatusNoContent, s.rest(http.MethodDelete, "/api/v1/links/shop%2F"+code, nil).status)
	}
	var codes []string
	for path := "/api/v1/trash?limit=1"; path != ""; {
		var got struct {
			Data []struct{ Code string }
			Next string `json:"next_cursor"`
		}
		require.NoError(t, json.Unmarshal([]byte(s.rest(http.MethodGet, path, nil).body), &got))
		require.Len(t, got.Data, 1)
		if codes, path = append(codes, got.Data[0].Code), ""; got.Next != "" {
			path = "/api/v1/trash?limit=1&cursor=" + got.Next
		}
	}
	assert.Equal(t, []string{"shop/gone", "shop/kept"}, codes)

	assert.Equal(t, http.StatusNoContent, s.rest(http.MethodDelete, "/api/v1/trash/shop%2Fgone", nil).status)
	assert.Equal(t, http.StatusNotFound, s.rest(http.MethodPost, "/api/v1/trash/shop%2Fgone/recover", nil).status)
	assert.Contains(t, s.rest(http.MethodPost, "/api/v1/trash/shop%2Fkept/recover", nil).body, `"status":"active"`)
	assert.Equal(t, "https://example.com/kept", s.location("shop/kept"))
}
