package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

const firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"

type vars = map[string]any

// client calls a server over HTTP. It uses a bare transport, so it never follows a redirect.
type client struct {
	t         *testing.T
	base, key string
	transport *http.Transport
	// headers go with every request, as names and values in turn.
	headers []string
}

func newClient(t *testing.T, base, key string) *client {
	transport := &http.Transport{MaxIdleConnsPerHost: 16}
	t.Cleanup(transport.CloseIdleConnections)
	return &client{t: t, base: base, key: key, transport: transport}
}

type page struct {
	status int
	header http.Header
	body   string
}

// request takes headers as names and values in turn.
func (c *client) request(method, path string, body []byte, headers ...string) page {
	c.t.Helper()
	r, err := http.NewRequest(method, c.base+path, bytes.NewReader(body))
	require.NoError(c.t, err)
	r.Header.Set("User-Agent", firefox)
	for pair := range slices.Chunk(slices.Concat(c.headers, headers), 2) {
		r.Header.Set(pair[0], pair[1])
	}
	r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
	response, err := c.transport.RoundTrip(r)
	require.NoError(c.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return page{response.StatusCode, response.Header, string(text)}
}

func (c *client) get(path string, headers ...string) page {
	c.t.Helper()
	return c.request(http.MethodGet, path, nil, headers...)
}

// location visits a code that must redirect.
func (c *client) location(code string, headers ...string) string {
	c.t.Helper()
	got := c.get("/"+code, headers...)
	require.Equal(c.t, http.StatusFound, got.status, code)
	return got.header.Get("Location")
}

func (c *client) awaitStatus(path string, status int) {
	c.t.Helper()
	testenv.Eventually(c.t, fmt.Sprint(path, " answers ", status), func() bool { return c.get(path).status == status })
}

// rest calls a whole path, such as "/api/v1/links", with the client's key if it has one.
// A body that is neither nil nor bytes is sent as JSON.
func (c *client) rest(method, path string, body any, headers ...string) page {
	c.t.Helper()
	if c.key != "" {
		headers = append([]string{"Authorization", "Bearer " + c.key}, headers...)
	}
	if body == nil {
		return c.request(method, path, nil, headers...)
	}
	text, isText := body.([]byte)
	if !isText {
		var err error
		text, err = json.Marshal(body)
		require.NoError(c.t, err)
	}
	return c.request(method, path, text, append([]string{"Content-Type", "application/json"}, headers...)...)
}

func (c *client) graphql(query string, variables vars) page {
	c.t.Helper()
	return c.rest(http.MethodPost, "/graphql", vars{"query": query, "variables": variables})
}

// try runs an operation, and returns the code and message of its first top-level error, if any.
func (c *client) try(query string, variables vars, into any) (code, message string) {
	c.t.Helper()
	got := c.graphql(query, variables)
	answer := struct {
		Data   any
		Errors []struct {
			Message    string
			Extensions struct{ Code string }
		}
	}{Data: into}
	require.NoError(c.t, json.Unmarshal([]byte(got.body), &answer), got.body)
	if len(answer.Errors) == 0 {
		return "", ""
	}
	return answer.Errors[0].Extensions.Code, answer.Errors[0].Message
}

// ask runs an operation that must work, and decodes its field of the alias "it".
func ask[T any](c *client, query string, variables vars) T {
	c.t.Helper()
	var data struct{ It T }
	code, message := c.try(query, variables, &data)
	require.Empty(c.t, code, message)
	return data.It
}

type shortLink struct {
	ID, Code, ShortURL, URL, Status string
	ExpiresAt                       *time.Time
}

// outcome is what every mutation's payload has.
type outcome struct {
	UserErrors []struct {
		Code, Message string
		Field         []string
	}
}

type payload struct {
	Link *shortLink
	outcome
}

const (
	userErrors    = `userErrors { code field message }`
	payloadFields = `link { id code shortUrl url status expiresAt } ` + userErrors
	createLink    = `mutation($input: CreateLinkInput!) { it: createLink(input: $input) { ` + payloadFields + ` } }`
)

// problems gives each user error as its code and path, such as "INVALID_URL input.url".
func (p outcome) problems() string {
	var all []string
	for _, problem := range p.UserErrors {
		all = append(all, problem.Code+" "+strings.Join(problem.Field, "."))
	}
	return strings.Join(all, ", ")
}

func (c *client) create(input vars) payload {
	c.t.Helper()
	return ask[payload](c, createLink, vars{"input": input})
}

func (c *client) mustCreate(input vars) shortLink {
	c.t.Helper()
	got := c.create(input)
	require.Empty(c.t, got.UserErrors)
	return *got.Link
}

func (c *client) createAll(urls []string) (results []payload) {
	c.t.Helper()
	// Small enough to meet the API's deadline under the race detector on a busy machine.
	for some := range slices.Chunk(urls, 200) {
		inputs := make([]vars, len(some))
		for i, url := range some {
			inputs[i] = vars{"url": url}
		}
		results = append(results, ask[struct{ Results []payload }](c,
			`mutation($inputs: [CreateLinkInput!]!) { it: createLinks(inputs: $inputs) { results { `+payloadFields+` } } }`,
			vars{"inputs": inputs}).Results...)
	}
	require.Len(c.t, results, len(urls))
	return results
}

func (c *client) update(id string, input vars) payload {
	c.t.Helper()
	return ask[payload](c, `mutation($id: ID!, $input: UpdateLinkInput!) { it: updateLink(id: $id, input: $input) { `+payloadFields+` } }`,
		vars{"id": id, "input": input})
}

func (c *client) linkCount() int {
	c.t.Helper()
	return ask[struct{ TotalCount int }](c, `{ it: links { totalCount } }`, nil).TotalCount
}

type slice struct {
	Name   string
	Clicks int
}

type point struct {
	Start  time.Time
	Clicks int
}

type stats struct {
	Clicks, BotClicks, UniqueVisitors int
	Timeline                          []point
	Referrers, Devices, Countries     []slice
}

func (c *client) stats(code, timeZone string) stats {
	c.t.Helper()
	return ask[struct{ Stats stats }](c, `query($code: String, $zone: String!) { it: link(code: $code) { stats(timeZone: $zone) {
		clicks botClicks uniqueVisitors timeline { start clicks }
		referrers { name clicks } devices { name clicks } countries { name clicks } } } }`, vars{"code": code, "zone": timeZone}).Stats
}

// awaitVisits waits until a link's statistics have at least n visits, by people or bots, and its
// workspace's have them too. A round of the fold writes its links first and their workspaces last.
func (c *client) awaitVisits(code string, n int) (got stats) {
	c.t.Helper()
	testenv.Eventually(c.t, fmt.Sprint(n, " visits to ", code, " are counted"), func() bool {
		time.Sleep(50 * time.Millisecond)
		got = c.stats(code, "UTC")
		return got.Clicks+got.BotClicks >= n
	})

	id := ask[shortLink](c, `query($code: String) { it: link(code: $code) { id } }`, vars{"code": code}).ID
	var after *string
	missing := got.Clicks + got.BotClicks
	testenv.Eventually(c.t, fmt.Sprint("the workspace has the visits to ", code), func() bool {
		page := ask[feedPage](c, `query($after: String) { it: clicks(first: 1000, after: $after) { nodes { linkId } pageInfo { endCursor } } }`,
			vars{"after": after})
		for _, click := range page.Nodes {
			after = &page.PageInfo.EndCursor
			if click.LinkID == id {
				missing--
			}
		}
		return missing <= 0
	})
	return got
}
