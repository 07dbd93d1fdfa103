package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
)

const secretPage = "https://example.com/secret"

// admitted visits a code ten times, and counts the redirects.
func (c *client) admitted(code string) (n int) {
	c.t.Helper()
	for range 10 {
		if c.get("/"+code).status == http.StatusFound {
			n++
		}
	}
	return n
}

func (c *client) mustUpdate(id string, input vars) {
	c.t.Helper()
	require.Empty(c.t, c.update(id, input).UserErrors)
}

// restoreFirst restores the version that a link was created as, with further arguments, and returns the problems.
func (c *client) restoreFirst(id, arguments string) string {
	c.t.Helper()
	return c.attempt(fmt.Sprintf(`restoreLink(id: %q, revision: 1, %s)`, id, arguments))
}

func TestSpentClicksOutlastEveryEditUntilTheyAreReset(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	l := s.mustCreate(vars{"url": secretPage, "maxClicks": 5})
	require.Equal(t, 5, s.admitted(l.Code))

	s.mustUpdate(l.ID, vars{"maxClicks": 4})
	assert.Zero(t, s.admitted(l.Code), "lowered")
	require.Empty(t, s.restoreFirst(l.ID, ""))
	assert.Zero(t, s.admitted(l.Code), "restored")
	s.mustUpdate(l.ID, vars{"maxClicks": nil})
	s.mustUpdate(l.ID, vars{"maxClicks": 5})
	assert.Zero(t, s.admitted(l.Code), "removed and set again")
	s.mustUpdate(l.ID, vars{"maxClicks": 7})
	assert.Equal(t, 2, s.admitted(l.Code), "raised")

	s.mustUpdate(l.ID, vars{"resetSpentClicks": true})
	assert.Equal(t, 7, s.admitted(l.Code))
	reset := s.rest(http.MethodPatch, "/api/v1/links/"+l.Code, vars{"max_clicks": 3, "reset_spent_clicks": true})
	assert.Contains(t, reset.body, `"spent_clicks":0`)
	assert.Equal(t, 3, s.admitted(l.Code))
}

func TestAVersionThatHadAPasswordIsNotRestoredWithoutOne(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	l := s.mustCreate(vars{"url": secretPage, "password": goodPassword})
	s.mustUpdate(l.ID, vars{"url": "https://example.com/public", "password": nil})

	assert.Equal(t, "INVALID password", s.restoreFirst(l.ID, ""))
	assert.Equal(t, "https://example.com/public", s.location(l.Code))

	require.Empty(t, s.restoreFirst(l.ID, `password: "another"`))
	assertSafePage(t, s.get("/"+l.Code), http.StatusOK)
	assert.Equal(t, secretPage, s.unlock(l.Code, "another").header.Get("Location"))
}

func TestOnlyNamingThemLiftsRestrictionsThatCameAfterAVersionOrAnExport(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	strict := vars{"maxClicks": 3.0, "startsAt": "2100-01-01T00:00:00Z", "expiresAt": "2101-01-01T00:00:00Z", "disabled": true}
	for name, was := range map[string]vars{
		"open":  {},
		"loose": {"password": "old", "maxClicks": 9, "startsAt": "2020-01-01T00:00:00Z", "expiresAt": "2200-01-01T00:00:00Z"},
	} {
		was["url"], was["alias"], was["tags"] = secretPage, name, []string{name}
		l := s.mustCreate(was)
		export := saved(t, "links.jsonl", s.rest(http.MethodGet, "/api/v1/exports/links?format=jsonl&tag="+name, nil).body)
		staysStrict := func(goBack func()) {
			s.mustUpdate(l.ID, strict)
			s.mustUpdate(l.ID, vars{"url": "https://example.com/new", "password": "new"})
			goBack()
			assert.Equal(t, strict, ask[vars](s.client, `query($id: ID!) { it: link(id: $id) { maxClicks startsAt expiresAt disabled } }`, vars{"id": l.ID}), name)
			s.mustUpdate(l.ID, vars{"startsAt": nil, "disabled": false})
			assert.Equal(t, http.StatusForbidden, s.unlock(name, "old").status, name)
			assert.Equal(t, secretPage, s.unlock(name, "new").header.Get("Location"), name)
			s.mustUpdate(l.ID, strict)
		}

		staysStrict(func() { require.Empty(t, s.restoreFirst(l.ID, "")) })
		staysStrict(func() {
			report := saved(t, "errors.csv", "")
			s.hopline("import", export, "--conflicts=update", "--errors", report)
			assert.ElementsMatch(t, []string{"maxClicks", "startsAt", "expiresAt", "disabled", "password"}, column(t, contents(t, report), "field"), name)
		})

		s.mustRun("import", export, "--conflicts=update", "--lift-restrictions")
		assert.Equal(t, secretPage, s.unlock(name, "old").header.Get("Location")+s.get("/"+name).header.Get("Location"), name)
	}
}

func TestAVersionThatWasUsedUpIsRestoredAsUsedUp(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	l := s.mustCreate(vars{"url": secretPage, "maxClicks": 1})
	require.Equal(t, 1, s.admitted(l.Code))
	s.mustUpdate(l.ID, vars{"url": "https://example.com/next", "resetSpentClicks": true})

	assert.Equal(t, "CONFLICT expectedRevision", s.attempt(fmt.Sprintf(`restoreLink(id: %q, revision: 2, expectedRevision: 2)`, l.ID)))
	s.must(fmt.Sprintf(`restoreLink(id: %q, revision: 2, expectedRevision: 3)`, l.ID))
	assert.Zero(t, s.admitted(l.Code))
}

func TestAVersionWhoseExpiryHasPassedIsRestoredAsExpired(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	skip := in.setClock(time.Now())
	s := in.server(noWorker)
	l := s.mustCreate(vars{"url": secretPage, "expiresAt": time.Now().Add(time.Hour)})
	s.mustUpdate(l.ID, vars{"url": "https://example.com/public", "expiresAt": nil})
	skip(2 * time.Hour)

	require.Empty(t, s.restoreFirst(l.ID, ""))
	assert.Equal(t, http.StatusGone, s.get("/"+l.Code).status)
	s.mustUpdate(l.ID, vars{"expiresAt": nil})
	assert.Equal(t, secretPage, s.location(l.Code))
}

func TestAServerWhoseCacheIsBehindAsksForACappedLinksNewPassword(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker)
	l, locked := s.mustCreate(vars{"url": "https://example.com/", "maxClicks": 5}), s.mustCreate(vars{"url": secretPage, "password": goodPassword})
	s.location(l.Code)
	// This write announces nothing, so the cache stays as it is in the moment after an edit elsewhere.
	links := in.db().Collection("links")
	var edit bson.M
	require.NoError(t, links.FindOne(t.Context(), bson.M{"url": locked.URL}).Decode(&edit))
	changed, err := links.UpdateOne(t.Context(), bson.M{"url": l.URL},
		bson.M{"$set": bson.M{"url": edit["url"], "campaign": edit["campaign"]}, "$inc": bson.M{"revision": 1}})
	require.NoError(t, err)
	require.EqualValues(t, 1, changed.ModifiedCount)

	assertSafePage(t, s.get("/"+l.Code), http.StatusOK)
	assert.Equal(t, secretPage, s.unlock(l.Code, goodPassword).header.Get("Location"))
}

func TestAPublicBundleListsARestrictedLinkOnlyIfItIsChosen(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	plain, later := s.mustCreate(vars{"url": secretPage}), s.mustCreate(vars{"url": secretPage})
	locked, capped := s.mustCreate(vars{"url": secretPage, "password": goodPassword}), s.mustCreate(vars{"url": secretPage, "maxClicks": 1})
	secret := s.mustCreate(vars{"url": secretPage, "codeStyle": "SECRET"})
	all := []shortLink{plain, later, locked, capped, secret}
	b := s.createBundle(vars{"name": "Spring", "public": true, "linkIds": []string{plain.ID, later.ID, locked.ID, capped.ID, secret.ID}})
	s.mustUpdate(later.ID, vars{"maxClicks": 9})
	listed := func() (links []shortLink) {
		body := s.get(b.path(s)).body
		for _, l := range all {
			if strings.Contains(body, l.Code) {
				links = append(links, l)
			}
		}
		return links
	}
	require.Equal(t, []shortLink{plain}, listed())

	s.must(fmt.Sprintf(`setBundleLinkShown(id: %q, linkId: %q, shown: true)`, b.ID, locked.ID))
	testenv.Eventually(t, "the chosen link is listed", func() bool { return len(listed()) > 1 })
	assert.Equal(t, []shortLink{plain, locked}, listed())
}

func TestAVisitThatMongoDBLeftWaitingSpendsNothing(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	mongo := testenv.Proxy(t, in.mongoURL)
	s := in.server(noWorker, "--mongo-url", mongo.URL)
	l := s.mustCreate(vars{"url": secretPage, "maxClicks": 1})
	require.Equal(t, http.StatusOK, s.request(http.MethodHead, "/"+l.Code, nil).status)

	mongo.Freeze()
	require.Equal(t, http.StatusServiceUnavailable, s.get("/"+l.Code).status)
	mongo.Restore()
	s.awaitStatus("/unknown", http.StatusNotFound)
	assert.Equal(t, 1, s.admitted(l.Code))
}
