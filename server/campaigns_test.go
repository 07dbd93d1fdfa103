package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

type linkBundle struct{ ID, PageURL string }

func (b linkBundle) path(s *server) string { return strings.TrimPrefix(b.PageURL, s.base) }

func (c *client) createBundle(input vars) linkBundle {
	c.t.Helper()
	got := ask[struct {
		Bundle linkBundle
		outcome
	}](c, `mutation($input: CreateBundleInput!) { it: createBundle(input: $input) { bundle { id pageUrl } `+userErrors+` } }`, vars{"input": input})
	require.Empty(c.t, got.UserErrors)
	return got.Bundle
}

func TestABundleKeepsItsOrderAddsUpClicksAndHasAPage(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	first := s.mustCreate(vars{"url": "https://example.com/1", "alias": "first"})
	second := s.mustCreate(vars{"url": "https://example.com/2", "alias": "second"})
	locked := s.mustCreate(vars{"url": "https://hidden.example/", "password": goodPassword})
	s.mustCreate(vars{"url": "https://example.com/3", "alias": "outside"})
	created := s.createBundle(vars{"name": "Spring", "public": true, "linkIds": []string{second.ID, first.ID, locked.ID}})

	shown := s.get(created.path(s))
	assertSafePage(t, shown, http.StatusOK)
	assert.Regexp(t, `(?s)/second.*/first`, shown.body)
	assert.NotContains(t, shown.body, "hidden.example")

	for _, code := range []string{"outside", "first", "second", "second"} {
		s.location(code)
	}
	s.awaitVisits("second", 2)
	assert.Equal(t, 3, ask[struct{ Stats stats }](s.client, `query($id: ID!) { it: bundle(id: $id) { stats { clicks } } }`, vars{"id": created.ID}).Stats.Clicks)

	s.must(fmt.Sprintf(`updateBundle(id: %q, input: {public: false})`, created.ID))
	s.awaitStatus(created.path(s), http.StatusNotFound)
}

func TestHistorySaysWhoChangedWhatAndAVersionIsRestored(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	owner := s.owner("owner@example.com")
	created := owner.mustCreate(vars{"url": "https://example.com/old"})
	require.Empty(t, owner.update(created.ID, vars{"url": "https://example.com/new"}).UserErrors)

	type version struct {
		Revision  int
		ActorName string
		Fields    []string
		Link      shortLink
	}
	var versions []version
	testenv.Eventually(t, "the edit is in the history", func() bool {
		versions = ask[struct{ Nodes []version }](owner.client,
			`query($id: ID!) { it: linkHistory(linkId: $id) { nodes { revision actorName fields link { url } } } }`, vars{"id": created.ID}).Nodes
		return len(versions) == 2
	})
	assert.Equal(t, owner.Email, versions[0].ActorName)
	assert.Equal(t, []string{"url"}, versions[0].Fields)
	assert.Equal(t, created.URL, versions[1].Link.URL)

	assert.Equal(t, "https://example.com/new", s.location(created.Code))
	owner.must(fmt.Sprintf(`restoreLink(id: %q, revision: %d)`, created.ID, versions[1].Revision))
	assert.Equal(t, created.URL, s.location(created.Code))
}

func TestTagsAndManyLinksChangeAtOnce(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	one := s.mustCreate(vars{"url": "https://example.com/1", "tags": []string{"spring", "draft"}})
	two := s.mustCreate(vars{"url": "https://example.com/2", "tags": []string{"spring"}})
	spared := s.mustCreate(vars{"url": "https://example.com/3"})
	awaitTags := func(want string) {
		testenv.Eventually(t, "the tags are "+want, func() bool {
			return want == fmt.Sprint(ask[struct {
				Nodes []struct {
					Name      string
					LinkCount int
				}
			}](s.client, `{ it: tags { nodes { name linkCount } } }`, nil).Nodes)
		})
	}
	awaitTags("[{draft 1} {spring 2}]")
	s.must(`renameTag(tag: "spring", to: "summer")`)
	awaitTags("[{draft 1} {summer 2}]")
	s.must(`removeTag(tag: "draft")`)
	awaitTags("[{summer 2}]")

	both := fmt.Sprintf(`ids: [%q, %q]`, one.ID, two.ID)
	s.must(`updateLinks(` + both + `, input: {url: "https://example.com/all"}, addTags: ["moved"])`)
	assert.Equal(t, "https://example.com/all", s.location(two.Code))
	awaitTags("[{moved 2} {summer 2}]")
	s.must(`updateLinks(` + both + `, input: {disabled: true})`)
	assert.Equal(t, http.StatusGone, s.get("/"+one.Code).status)
	s.must(`deleteLinks(` + both + `)`)
	assert.Equal(t, 1, s.linkCount())
	assert.Equal(t, spared.URL, s.location(spared.Code))
}

func TestACDNKeepsPlainLinksAndIsToldOfEveryEditBlockAndDelete(t *testing.T) {
	t.Parallel()
	var purged sync.Map
	cdn := standIn(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		purged.Store(r.Header.Get("X-Key")+" "+string(body), true)
	})
	in := migrated(t)
	s := in.server("--cdn-max-age=10m", "--cdn-purge-url", cdn, "--cdn-purge-headers=X-Key: k", "--cdn-purge-body={url}", "--allow-private-egress")
	create := func() shortLink { return s.mustCreate(vars{"url": "https://example.com/"}) }
	edited, blocked, deleted := create(), create(), create()
	capped := s.mustCreate(vars{"url": "https://example.com/", "maxClicks": 5})

	assert.Contains(t, s.get("/"+edited.Code).header.Get("Cache-Control"), "s-maxage=600")
	assert.NotContains(t, s.get("/"+capped.Code).header.Get("Cache-Control"), "s-maxage")
	assert.Equal(t, "private, max-age=0", in.server(noWorker).get("/"+edited.Code).header.Get("Cache-Control"), "it is off by default")

	require.Empty(t, s.update(edited.ID, vars{"url": "https://example.com/new"}).UserErrors)
	s.must(fmt.Sprintf(`takeDown(subject: {linkId: %q}, reason: "Phishing")`, blocked.ID))
	s.must(fmt.Sprintf(`deleteLink(id: %q)`, deleted.ID))
	for _, changed := range []shortLink{edited, blocked, deleted} {
		testenv.Eventually(t, changed.ShortURL+" is purged", func() bool {
			_, found := purged.Load("k " + changed.ShortURL)
			return found
		})
	}
}
