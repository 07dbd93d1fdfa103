package main

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
)

const noWorker = "--embedded-worker=false"

func TestADestinationArrivesAsItWasGivenByCreateAndByEdit(t *testing.T) {
	t.Parallel()
	var cases struct {
		Unchanged, Refused []string
		Repaired           [][2]string
	}
	readCases(t, "../internal/link/destination/testdata/destinations.json", &cases)
	s := migrated(t).server(noWorker)
	edited := s.mustCreate(vars{"url": "https://example.org/"})

	for _, refused := range append(cases.Refused, edited.ShortURL) {
		assert.Equal(t, "INVALID_URL input.url", s.create(vars{"url": refused}).problems(), refused)
		assert.Equal(t, "INVALID_URL input.url", s.update(edited.ID, vars{"url": refused}).problems(), refused)
	}
	assert.Equal(t, 1, s.linkCount())
	assert.Equal(t, "https://example.org/", s.location(edited.Code))

	for _, unchanged := range cases.Unchanged {
		cases.Repaired = append(cases.Repaired, [2]string{unchanged, unchanged})
	}
	for _, c := range cases.Repaired {
		given, want := c[0], c[1]
		created := s.mustCreate(vars{"url": given})
		assert.Equal(t, want, created.URL)
		assert.Equal(t, want, s.location(created.Code))
		assert.Empty(t, s.update(edited.ID, vars{"url": given}).UserErrors)
		assert.Equal(t, want, s.location(edited.Code))
	}
}

func TestAnAliasIsKeptAsTypedOrRefused(t *testing.T) {
	t.Parallel()
	var cases struct {
		Accepted, Refused []string
		Visits            []struct {
			Alias, Path string
			Status      int
		}
	}
	readCases(t, "../internal/link/shortcode/testdata/aliases.json", &cases)
	s := migrated(t).server(noWorker)

	for _, alias := range cases.Accepted {
		destination := "https://example.com/" + url.PathEscape(alias)
		created := s.mustCreate(vars{"url": destination, "alias": alias})
		assert.Equal(t, alias, created.Code)
		assert.Equal(t, destination, s.location(strings.TrimPrefix(created.ShortURL, s.base+"/")))
	}
	edited := s.mustCreate(vars{"url": "https://example.com/"})
	for _, alias := range cases.Refused {
		assert.Equal(t, "INVALID_ALIAS input.alias", s.create(vars{"url": "https://example.com/", "alias": alias}).problems(), alias)
		assert.Equal(t, "INVALID_ALIAS input.alias", s.update(edited.ID, vars{"alias": alias}).problems(), alias)
	}
	assert.Equal(t, len(cases.Accepted)+1, s.linkCount())

	for _, visit := range cases.Visits {
		s.create(vars{"url": "https://example.com/", "alias": visit.Alias})
		assert.Equal(t, visit.Status, s.get(visit.Path).status, visit.Path)
	}
}

func TestRealLinksArriveIntactOrAreRefusedForATrueReason(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(testenv.SharedData(t, "urls/real-links.txt"))
	require.NoError(t, err)
	given := strings.Split(strings.TrimSpace(string(text)), "\n")
	s := migrated(t).server(noWorker)

	results := s.createAll(given)
	// Lookups that arrive together share a query, which is many times quicker.
	const visitors = 16
	locations := make([]string, len(results))
	atOnce(visitors, func(first int) bool {
		for i := first; i < len(results); i += visitors {
			if made := results[i].Link; made != nil {
				locations[i] = s.location(made.Code)
			}
		}
		return true
	})

	for i, result := range results {
		if result.Link == nil {
			// net/url is a second opinion on the reason.
			parsed, err := url.Parse(given[i])
			assert.True(t, err != nil || parsed.User != nil || parsed.Hostname() == "", "%s: %v", given[i], result.UserErrors)
			continue
		}
		arrived := locations[i]
		if strings.ContainsFunc(given[i], func(r rune) bool { return r <= ' ' || r > '~' }) {
			assert.Equal(t, unescaped(t, given[i]), unescaped(t, arrived))
		} else {
			assert.Equal(t, given[i], arrived)
		}
	}
}

func unescaped(t *testing.T, link string) string {
	t.Helper()
	text, err := url.PathUnescape(link)
	require.NoError(t, err)
	return text
}

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker)
	edited := s.mustCreate(vars{"url": "https://example.com/"})
	s.mustCreate(vars{"url": "https://example.com/", "alias": "taken"})
	links := in.db().Collection("links")
	stored := func() (all []bson.M) {
		cursor, err := links.Find(t.Context(), bson.M{})
		require.NoError(t, err)
		require.NoError(t, cursor.All(t.Context(), &all))
		return all
	}
	before := stored()

	for _, c := range []struct {
		field       string
		value       any
		code, cause string
		createOnly  bool
	}{
		{"url", "https://example.com/" + strings.Repeat("a", 8192), "LIMIT_EXCEEDED", "8192", false},
		{"alias", "taken", "ALIAS_TAKEN", "taken", false},
		{"alias", strings.Repeat("a", 65), "INVALID_ALIAS", "64", false},
		{"title", strings.Repeat("é", 501), "LIMIT_EXCEEDED", "500", false},
		{"tags", []string{strings.Repeat("a", 65)}, "LIMIT_EXCEEDED", "64", false},
		{"metadata", strings.Repeat("a", 5000), "LIMIT_EXCEEDED", "4", false},
		{"maxClicks", 0, "INVALID", "1 or more", false},
		{"domain", "go.example", "INVALID", "domain", true},
		{"prefix", "api", "INVALID_ALIAS", "reserved", true},
	} {
		input := vars{"url": "https://example.org/"}
		input[c.field] = c.value
		results := []payload{s.create(input)}
		if !c.createOnly {
			results = append(results, s.update(edited.ID, input))
		}
		for _, got := range results {
			if assert.Equal(t, c.code+" input."+c.field, got.problems()) {
				assert.Contains(t, got.UserErrors[0].Message, c.cause)
			}
			assert.Nil(t, got.Link)
		}
	}
	assert.Equal(t, before, stored())
}

func TestTheSettingsChooseTheStyleAndLifetimeOfANewLink(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	clock := testenv.NewClock(time.Now().UTC().Truncate(time.Second))
	in.now = clock.Now
	s := in.server(noWorker, "--code-style=readable", "--link-lifetime=30d")

	mortal := s.mustCreate(vars{"url": "https://example.com/"})
	lasting := s.mustCreate(vars{"url": "https://example.com/", "codeStyle": "COMPACT", "expiresAt": nil})
	assert.Regexp(t, `^[a-z2-9]{8}$`, mortal.Code)
	assert.Len(t, lasting.Code, 6)
	assert.Equal(t, new(clock.Now().AddDate(0, 0, 30)), mortal.ExpiresAt)

	clock.Advance(30 * 24 * time.Hour)
	assert.Equal(t, http.StatusGone, s.get("/"+mortal.Code).status)
	assert.Equal(t, http.StatusFound, s.get("/"+lasting.Code).status)
}
