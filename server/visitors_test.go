package main

import (
	"cmp"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/app"
	"hopline/internal/app/config"
	"hopline/internal/auth/password"
)

const chrome = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"

// visitorCase is a row of visitors.json.
type visitorCase struct {
	Address, UserAgent, Note string
	Bare                     bool
	Headers                  map[string]string
	Counts, System, Browser  string
	SpendsCap                bool
}

func (v visitorCase) on(s *server) *client {
	c := s.from(v.Address).with("User-Agent", cmp.Or(v.UserAgent, chrome))
	if !v.Bare {
		c = c.with("Accept", "text/html,*/*;q=0.8").with("Accept-Language", "en-GB,en;q=0.9").
			with("Sec-Fetch-Site", "none").with("Sec-Fetch-Mode", "navigate").with("Sec-Fetch-Dest", "document")
	}
	for name, value := range v.Headers {
		c = c.with(name, value)
	}
	return c
}

func visitorCases(t *testing.T) []visitorCase {
	var cases struct{ Who []visitorCase }
	readCases(t, "testdata/visitors.json", &cases)
	require.NotEmpty(t, cases.Who)
	return cases.Who
}

func TestAVisitorIsJudgedByNetworkAndHeaders(t *testing.T) {
	t.Parallel()
	s, cases := migrated(t).server(behindProxy), visitorCases(t)
	links := make([]shortLink, len(cases))
	for i, c := range cases {
		links[i] = s.mustCreate(vars{"url": "https://example.com/"})
		c.on(s).location(links[i].Code)
	}
	for i, c := range cases {
		s.awaitVisits(links[i].Code, 1)
		clicks := ask[struct {
			Nodes []struct {
				Bot                      bool
				Browser, OperatingSystem string
			}
		}](s.client, `query($id: ID) { it: clicks(linkId: $id) { nodes { bot browser operatingSystem } } }`, vars{"id": links[i].ID}).Nodes
		require.Len(t, clicks, 1)
		got := clicks[0]
		assert.Equal(t, c.Counts == "bot", got.Bot, "%+v", c)
		assert.Equal(t, cmp.Or(c.Browser, got.Browser), got.Browser, "%+v", c)
		assert.Equal(t, cmp.Or(c.System, got.OperatingSystem), got.OperatingSystem, "%+v", c)
	}
}

func TestWhatMayBeAScannerLeavesAOneTimeLinkToItsReader(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(behindProxy)
	var continued []string
	for _, c := range visitorCases(t) {
		once := s.mustCreate(vars{"url": "https://example.com/secret", "maxClicks": 1})
		got := c.on(s).get("/" + once.Code)
		if c.SpendsCap {
			assert.Equal(t, once.URL, got.header.Get("Location"), "%+v", c)
			assert.Equal(t, http.StatusGone, s.get("/"+once.Code).status, "%+v", c)
			continue
		}
		assert.Equal(t, http.StatusOK, got.status, "%+v", c)
		assert.NotContains(t, got.body, "secret")
		assert.Equal(t, once.URL, c.on(s).request(http.MethodPost, "/"+once.Code, nil).header.Get("Location"), "Continue: %+v", c)
		if c.Counts == "person" {
			continued = append(continued, once.Code)
		}
	}
	for _, code := range continued {
		counted := s.awaitVisits(code, 1)
		assert.Equal(t, []int{1, 0}, []int{counted.Clicks, counted.BotClicks}, "a person who presses Continue counts once")
	}
}

// slowHashingServer starts a server whose password checks take long enough to overlap.
func (in *installation) slowHashingServer() *server {
	opts, out := in.options(config.Server, []string{noWorker, behindProxy, "--open-signup"})
	opts.PasswordCost = password.Cost{MemoryKiB: 2 << 10, Passes: 1, Lanes: 1}
	running, err := app.NewServer(opts)
	require.NoError(in.t, err)
	s := &server{running, newClient(in.t, "http://"+running.Addr(), adminAPIKey), out, in.background(running.Run)}
	s.awaitStatus("/readyz", http.StatusOK)
	return s
}

func TestOnlyWrongLinkPasswordsCountWhenManyComeTogether(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	servers := []*server{in.slowHashingServer(), in.slowHashingServer()}
	code := servers[0].mustCreate(vars{"url": "https://example.com/", "password": "open sesame"}).Code
	together := func(n int, typed string) map[int]int {
		return atOnce(n, func(i int) int {
			return servers[i%2].from("203.0.113.7").request(http.MethodPost, "/"+code, []byte(url.Values{"password": {typed}}.Encode()),
				"Content-Type", "application/x-www-form-urlencoded").status
		})
	}

	assert.Equal(t, map[int]int{http.StatusSeeOther: 30}, together(30, "open sesame"))
	assert.Equal(t, map[int]int{http.StatusForbidden: 9}, together(9, "wrong"))
	assert.Equal(t, map[int]int{http.StatusSeeOther: 30}, together(30, "open sesame"), "with one attempt left")
	assert.Equal(t, map[int]int{http.StatusForbidden: 1, http.StatusTooManyRequests: 29}, together(30, "wrong"))
	assert.Equal(t, map[int]int{http.StatusTooManyRequests: 2}, together(2, "open sesame"))
}

func TestOnlyWrongSignInsCountWhenManyComeTogether(t *testing.T) {
	t.Parallel()
	const email = "desk@example.com"
	office := migrated(t).slowHashingServer().as("").from("203.0.113.7")
	require.Empty(t, office.signUp(email, nil).UserErrors)
	together := func(typed string) map[string]int {
		return atOnce(30, func(int) string {
			var got struct{ It outcome }
			code, _ := office.try(signIn, vars{"input": vars{"email": email, "password": typed}}, &got)
			for _, problem := range got.It.UserErrors {
				code = problem.Code
			}
			return code
		})
	}

	assert.Equal(t, map[string]int{"": 30}, together(goodPassword))
	assert.Equal(t, 20, together("wrong")["RATE_LIMITED"])
	assert.Equal(t, map[string]int{"RATE_LIMITED": 30}, together(goodPassword))
}
