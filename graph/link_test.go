package graph_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
)

const settings = `url title tags externalId metadata status disabled redirectType startsAt expiresAt maxClicks`

func idOf(code string) string { return link.Key("", code).Public() }

func TestEveryFieldComesBackAndAnEditChangesOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	edit := func(input vars) string {
		return a.data(`mutation($id: ID!, $input: UpdateLinkInput!) { updateLink(id: $id, input: $input) { link { `+settings+` } } }`,
			vars{"id": idOf("sale"), "input": input})
	}
	a.data(`mutation { createLink(input: {url: "example.com/?a=1&b=2", alias: "sale", title: "Sale", tags: ["a"], externalId: "7",
		metadata: {a: 1}, redirectType: PERMANENT_REDIRECT, startsAt: "2030-02-01T06:00:00+06:00", expiresAt: "2031-01-01T00:00:00Z",
		maxClicks: 5}) { reused } }`, nil)

	assert.JSONEq(t, `{"link": {"id": "`+idOf("sale")+`", "code": "sale", "codes": ["sale"], "domain": "go.example",
		"shortUrl": "https://go.example/sale", "createdAt": "2030-01-31T12:00:00Z", "updatedAt": "2030-01-31T12:00:00Z",
		"clickCount": 0, "firstClickedAt": null, "lastClickedAt": null}}`,
		a.data(`{ link(code: "sale") { id code codes domain shortUrl createdAt updatedAt clickCount firstClickedAt lastClickedAt } }`, nil))
	assert.JSONEq(t, `{"updateLink": {"link": {"url": "https://example.com/?a=1&b=2", "title": "New", "tags": ["a"], "externalId": "7",
		"metadata": {"a": 1}, "status": "SCHEDULED", "disabled": false, "redirectType": "PERMANENT_REDIRECT",
		"startsAt": "2030-02-01T00:00:00Z", "expiresAt": "2031-01-01T00:00:00Z", "maxClicks": 5}}}`,
		edit(vars{"title": "New"}))
	assert.JSONEq(t, `{"updateLink": {"link": {"url": "https://example.org/", "title": null, "tags": [], "externalId": null,
		"metadata": null, "status": "DISABLED", "disabled": true, "redirectType": "TEMPORARY_REDIRECT",
		"startsAt": null, "expiresAt": null, "maxClicks": null}}}`,
		edit(vars{
			"url": "https://example.org/", "title": nil, "tags": nil, "externalId": nil, "metadata": nil, "disabled": true,
			"redirectType": "TEMPORARY_REDIRECT", "startsAt": nil, "expiresAt": nil, "maxClicks": nil,
		}))

	assert.JSONEq(t, `{"deleteLink": {"deletedId": "`+idOf("sale")+`", "userErrors": []}}`,
		a.data(`mutation($id: ID!) { deleteLink(id: $id) { deletedId userErrors { code } } }`, vars{"id": idOf("sale")}))
	assert.JSONEq(t, `{"a": null, "b": null, "c": null}`,
		a.data(`query($id: ID) { a: link(id: $id) { id } b: link(code: "sale") { id } c: link(id: "?") { id } }`, vars{"id": idOf("sale")}))
}

func TestMetadataKeepsEveryDigit(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	// It is compared as text, because decoding would round it.
	const want = `"metadata":{"big":123456789012345678901234567890,"fine":[0.10000000000000000001],"none":[],"text":"<1>"}`

	assert.Contains(t, a.data(`mutation { createLink(input: {url: "example.com",
		metadata: {big: 123456789012345678901234567890, fine: [0.10000000000000000001], none: [], text: "<1>"}}) { link { metadata } } }`, nil), want)
	assert.Contains(t, a.data(`mutation($m: JSON) { createLink(input: {url: "example.com", metadata: $m}) { link { metadata } } }`,
		vars{"m": json.RawMessage(`{"big": 123456789012345678901234567890, "fine": [0.10000000000000000001], "none": [], "text": "<1>"}`)}), want)
}

func TestAUserErrorGivesThePathToItsArgument(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const problems = `userErrors { code field }`
	a.data(`mutation { createLink(input: {url: "example.com", alias: "a"}, idempotencyKey: "k") { reused } }`, nil)

	for _, c := range []struct{ mutation, want string }{
		{`createLink(input: {url: "ftp://example.com", alias: "a b"})`,
			`[{"code": "INVALID_URL", "field": ["input", "url"]}, {"code": "INVALID_ALIAS", "field": ["input", "alias"]}]`},
		{`createLink(input: {url: "example.org"}, idempotencyKey: "k")`, `[{"code": "IDEMPOTENCY_CONFLICT", "field": ["idempotencyKey"]}]`},
		{`updateLink(id: "nonsense", input: {title: "a"})`, `[{"code": "NOT_FOUND", "field": ["id"]}]`},
		{`updateLink(id: "` + idOf("a") + `", input: {redirectType: null})`, `[{"code": "INVALID", "field": ["input", "redirectType"]}]`},
		{`deleteLink(id: "nonsense")`, `[{"code": "NOT_FOUND", "field": ["id"]}]`},
	} {
		assert.JSONEq(t, `{"m": {"userErrors": `+c.want+`}}`, a.data(`mutation { m: `+c.mutation+` { `+problems+` } }`, nil), c.mutation)
	}

	const bulk = `mutation($inputs: [CreateLinkInput!]!) { m: createLinks(inputs: $inputs) { results { link { code } ` + problems + ` } ` + problems + ` } }`
	assert.JSONEq(t, `{"m": {"userErrors": [], "results": [
		{"link": {"code": "b"}, "userErrors": []},
		{"link": null, "userErrors": [{"code": "ALIAS_TAKEN", "field": ["inputs", "1", "alias"]}]}]}}`,
		a.data(bulk, vars{"inputs": []vars{{"url": "example.com", "alias": "b"}, {"url": "example.com", "alias": "a"}}}))
	assert.JSONEq(t, `{"m": {"userErrors": [{"code": "LIMIT_EXCEEDED", "field": ["inputs"]}], "results": []}}`,
		a.data(bulk, vars{"inputs": slices.Repeat([]vars{{"url": "example.com"}}, 1001)}))
}

func TestAValueThatDoesNotFitItsTypeIsABadRequestThatNamesIt(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for field, values := range map[string][]any{
		"expiresAt": {"tomorrow", "2030-02-30T00:00:00Z", "2030-01-01T00:00:00", 1893456000, "0001-01-01T00:00:00Z", "9999-12-31T23:00:00-05:00"},
		"maxClicks": {1 << 31},
		"codeStyle": {"compact"},
	} {
		for _, value := range values {
			a.ask(`mutation($input: CreateLinkInput!) { createLink(input: $input) { reused } }`, vars{"input": vars{"url": "example.com", field: value}}).
				fails(t, "BAD_REQUEST", "input."+field)
		}
	}
	a.ask(`{ link { id } }`, nil).fails(t, "BAD_REQUEST", "either")
	a.ask(`{ link(id: "a", code: "a") { id } }`, nil).fails(t, "BAD_REQUEST", "either")
	a.ask(`{ stats(timeZone: "Mars/Olympus") { clicks } }`, nil).fails(t, "BAD_REQUEST", "IANA")
	assert.JSONEq(t, noLinks, a.data(`{ links { totalCount } }`, nil))
	assert.Empty(t, a.log.String())
}

func TestCursorsLeadThroughEveryLinkOnce(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.fill(5)

	seen := map[string]int{}
	var after *string
	for pages := 1; ; pages++ {
		var got struct {
			Links struct {
				Edges []struct {
					Cursor string
					Node   struct{ ID string }
				}
				PageInfo struct {
					HasNextPage, HasPreviousPage bool
					StartCursor, EndCursor       string
				}
				TotalCount int
			}
		}
		require.NoError(t, json.Unmarshal([]byte(a.data(`query($after: String) { links(first: 2, after: $after) {
			edges { cursor node { id } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } totalCount } }`, vars{"after": after})), &got))
		page := got.Links
		for _, edge := range page.Edges {
			seen[edge.Node.ID]++
		}
		assert.Equal(t, 5, page.TotalCount)
		assert.Equal(t, page.Edges[0].Cursor, page.PageInfo.StartCursor)
		assert.Equal(t, pages > 1, page.PageInfo.HasPreviousPage)
		require.Equal(t, pages < 3, page.PageInfo.HasNextPage)
		if after = &page.PageInfo.EndCursor; pages == 3 {
			break
		}
	}
	assert.Len(t, seen, 5)
	assert.JSONEq(t, `{"links": {"nodes": [], "totalCount": 0, "pageInfo": {"endCursor": null}}}`,
		a.data(`{ links(filter: {tag: "none"}) { nodes { id } totalCount pageInfo { endCursor } } }`, nil))
}
