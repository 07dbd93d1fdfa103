package main

import (
	"cmp"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

// clickCase is a row of clicks.json. Each row fills in only some of the fields.
type clickCase struct {
	Method, Header, Link, Answer, Counted string
	Agent                                 *string
	Referer, Referrer                     string
	Peer, Trusted, ForwardedFor, Client   string
	At, DayStarts                         time.Time
	TimeZone                              string
}

func clickCases(t *testing.T, keep func(clickCase) bool) []clickCase {
	t.Helper()
	var cases struct{ Visits []clickCase }
	readCases(t, "testdata/clicks.json", &cases)
	kept := slices.DeleteFunc(cases.Visits, func(c clickCase) bool { return !keep(c) })
	require.NotEmpty(t, kept)
	return kept
}

func TestAVisitCountsAsAPersonsABotsOrNotAtAll(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	for _, c := range clickCases(t, func(c clickCase) bool { return c.Counted != "" }) {
		input, wantStatus := vars{"url": "https://example.com/secret"}, http.StatusFound
		if c.Link == "has maxClicks" {
			input["maxClicks"], wantStatus = 1, http.StatusOK
		}
		var headers []string
		if c.Header != "" {
			headers = strings.Split(c.Header, ": ")
		}
		if c.Agent != nil && *c.Agent != "a browser's" {
			headers = append(headers, "User-Agent", *c.Agent)
		}
		code := s.mustCreate(input).Code

		got := s.request(cmp.Or(c.Method, http.MethodGet), "/"+code, nil, headers...)
		assert.Equal(t, wantStatus, got.status, c)
		assert.Equal(t, wantStatus == http.StatusFound, strings.Contains(got.header.Get("Location")+got.body, "secret"), c)

		// A person follows, so that there is something to wait for, and takes the capped link's one click.
		s.location(code)
		bots := strings.Count(c.Counted, "bot")
		counted := s.awaitVisits(code, 1+bots)
		assert.Equal(t, []int{1, bots}, []int{counted.Clicks, counted.BotClicks}, c)
	}
}

func TestARefererIsReducedToItsHost(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	want := map[string]string{}
	for _, c := range clickCases(t, func(c clickCase) bool { return c.Referer != "" }) {
		code := s.mustCreate(vars{"url": "https://example.com/"}).Code
		s.location(code, "Referer", strings.Replace(c.Referer, " followed by 3,000 letters", strings.Repeat("a", 3000), 1))
		want[code] = c.Referrer
	}
	for code, referrer := range want {
		assert.Equal(t, []slice{{referrer, 1}}, s.awaitVisits(code, 1).Referrers)
	}
}

func TestOnlyATrustedProxyCanNameTheClient(t *testing.T) {
	t.Parallel()
	cases := clickCases(t, func(c clickCase) bool { return c.Peer != "" })
	in := migrated(t)
	in.now = testenv.NewClock(time.Now()).Now // Midnight would make one visitor two.
	s := in.server("--trusted-proxies", cases[0].Trusted)
	// No socket can come from these addresses, so the requests go straight to the handler.
	visit := func(code, peer, forwardedFor string) {
		r := httptest.NewRequest(http.MethodGet, "/"+code, nil)
		r.RemoteAddr = net.JoinHostPort(peer, "50000")
		r.Header.Set("User-Agent", firefox)
		r.Header.Set("X-Forwarded-For", forwardedFor)
		s.ServeHTTP(httptest.NewRecorder(), r)
	}
	// By the time a click has come through, the server has the day's salt.
	first := s.mustCreate(vars{"url": "https://example.com/"}).Code
	s.location(first)
	s.awaitVisits(first, 1)

	for _, c := range cases {
		code := s.mustCreate(vars{"url": "https://example.com/"}).Code
		visit(code, c.Peer, c.ForwardedFor)
		visit(code, c.Client, "")
		visit(code, "192.0.2.1", "")
		assert.Equal(t, 2, s.awaitVisits(code, 3).UniqueVisitors, "the first two visits are one visitor's: %+v", c)
	}
}

func TestADayIsCutInTheCallersTimeZone(t *testing.T) {
	t.Parallel()
	cases := clickCases(t, func(c clickCase) bool { return c.TimeZone != "" })
	slices.SortFunc(cases, func(a, b clickCase) int { return a.At.Compare(b.At) })
	in := migrated(t)
	clock := testenv.NewClock(cases[0].At)
	in.now = clock.Now
	s := in.server()

	for _, c := range cases {
		clock.Set(c.At)
		code := s.mustCreate(vars{"url": "https://example.com/"}).Code
		s.location(code)
		s.awaitVisits(code, 1)
		assert.Equal(t, []point{{c.DayStarts, 1}}, s.stats(code, c.TimeZone).Timeline, c.TimeZone)
	}
}

func TestStatisticsAreFoundHoweverTheyAreSelected(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	in.now = testenv.NewClock(time.Date(2030, 1, 31, 12, 30, 0, 0, time.UTC)).Now
	s := in.server()
	s.mustCreate(vars{"url": "https://example.com/", "alias": "tagged", "tags": []string{"spring"}})
	s.mustCreate(vars{"url": "https://example.com/", "alias": "plain"})
	s.location("tagged", "Referer", "https://example.org/")
	s.location("plain")
	s.location("plain")
	s.awaitVisits("tagged", 1)
	s.awaitVisits("plain", 2)

	var got json.RawMessage
	code, message := s.try(`query($by: Interval!, $skip: Boolean!) {
			all: stats(tag: "") { clicks ... on Stats { reached: clickedLinks } }
			tag: stats(tag: "spring") { ...sources cities @skip(if: $skip) { name } }
			filtered: stats(filter: {referrer: "(direct)", browser: "Firefox"}) { clicks }
			link(code: "tagged") {
				clickCount firstClickedAt lastClickedAt
				stats { months: timeline(interval: MONTH) { start } chosen: timeline(interval: $by) { start ...visitors } }
				stats { operatingSystems { name } }
			}
		}
		fragment sources on Stats { from: referrers(first: 1) { name share } }
		fragment visitors on TimelinePoint { people: uniqueVisitors }`, vars{"by": "HOUR", "skip": true}, &got)

	require.Empty(t, code, message)
	assert.JSONEq(t, `{
		"all": {"clicks": 3, "reached": 2},
		"tag": {"from": [{"name": "example.org", "share": 1}]},
		"filtered": {"clicks": 2},
		"link": {"clickCount": 1, "firstClickedAt": "2030-01-31T12:30:00Z", "lastClickedAt": "2030-01-31T12:30:00Z", "stats": {
			"months": [{"start": "2030-01-01T00:00:00Z"}],
			"chosen": [{"start": "2030-01-31T12:00:00Z", "people": 1}],
			"operatingSystems": [{"name": "Linux"}]}}}`, string(got))
}
