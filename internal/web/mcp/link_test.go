package mcp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/link/routing"
)

func TestALinkIsMadeAndThenNamedByItsCodeOrShortURL(t *testing.T) {
	t.Parallel()
	a := newAssistant(t)
	made := a.call("create_link", `{"url": "https://example.com/?a=1&b=2", "alias": "sale", "title": "Sale", "tags": ["spring"],
		"expires_at": "2031-01-01T01:00:00+01:00", "max_clicks": 5, "utm": {"source": "mail"}}`)
	assert.JSONEq(t, `{"short_url": "https://go.example/sale", "code": "sale", "url": "https://example.com/?a=1&b=2", "title": "Sale", "tags": ["spring"],
		"status": "active", "created_at": "2030-01-31T12:00:00Z", "expires_at": "2031-01-01T00:00:00Z", "max_clicks": 5}`, made)
	assert.Contains(t, made, "a=1&b=2")
	stored, err := a.links.GetByCode(t.Context(), owner, "", "sale")
	require.NoError(t, err)
	assert.Equal(t, "mail", stored.UTM.Source)

	a.call("create_link", `{"url": "https://example.com/brand", "alias": "sale", "domain": "brand.example"}`)
	for name, url := range map[string]string{"sale": "?a=1&b=2", "https://go.example/sale": "?a=1&b=2", "brand.example/sale": "brand"} {
		assert.Equal(t, `"https://example.com/`+url+`"`, field(t, a.call("get_link", `{"link": "`+name+`"}`), "url"))
	}
}

func TestARefusalNamesItsCauseAndArgument(t *testing.T) {
	t.Parallel()
	a := newAssistant(t)
	a.call("create_link", `{"url": "https://example.com/", "alias": "sale"}`)
	a.refused("create_link", `{"url": "https://example.com/", "alias": "sale"}`, "ALIAS_TAKEN (alias): ")
	a.refused("create_link", `{"url": "javascript:alert(1)", "max_clicks": 0}`, "INVALID_URL (url): ", "(max_clicks): ")
	a.refused("create_link", `{"url": "https://example.com/", "expires_at": "0001-01-01T00:00:00Z", "starts_at": "soon"}`, "(expires_at)", `(starts_at): "soon"`)
	a.refused("create_link", `{"url": "https://example.com/", "slug": "x"}`, "slug")
	a.refused("create_link", `{}`, "url")
	a.refused("get_link", `{"link": "https://elsewhere.example/sale"}`, "NOT_FOUND (link): ")
	a.refused("find_links", `{"limit": 51}`, "(limit): Ask for 1 to 50")
	a.refused("find_links", `{"cursor": "x"}`, "(cursor)")
	a.refused("update_link", `{"link": "sale", "title": ""}`, "Nothing is given")
	a.refused("update_link", `{"link": "sale", "max_clicks": 3, "clear": ["max_clicks"]}`, "both given and cleared")
	a.refused("update_link", `{"link": "sale", "alias": "new", "add_tags": ["a"]}`, "two calls")
	a.refused("update_link", `{"link": "sale", "add_tags": ["a"], "url": "javascript:alert(1)"}`, "INVALID_URL (url): ")
	assert.NotContains(t, a.call("find_links", "{}"), "tags")
}

func TestAnEditLiftsOnlyTheRestrictionsThatItNames(t *testing.T) {
	t.Parallel()
	a := newAssistant(t)
	input := link.Input{Alias: new("sale"), Password: new("open sesame")}
	input.URL, input.Tags, input.MaxClicks, input.ExpiresAt = "https://example.com/", []string{"old", "kept"}, 5, start.AddDate(1, 0, 0)
	input.Rules = []routing.Rule{{Countries: []string{"GB"}, URL: "https://example.com/uk"}}
	_, err := a.links.Create(t.Context(), owner, input, "")
	require.NoError(t, err)

	a.call("update_link", `{"link": "sale", "disabled": true}`)
	a.refused("update_link", `{"link": "sale", "max_clicks": null}`, "max_clicks")
	a.refused("update_link", `{"link": "sale", "max_clicks": 0}`, "(max_clicks)")
	a.call("update_link", `{"link": "sale", "url": "https://example.com/new", "expires_at": "", "add_tags": ["new"], "remove_tags": ["old"]}`)
	assert.JSONEq(t, `{"short_url": "https://go.example/sale", "code": "sale", "url": "https://example.com/new", "tags": ["kept", "new"], "status": "disabled",
		"clicks": 0, "created_at": "2030-01-31T12:00:00Z", "expires_at": "2031-01-31T12:00:00Z", "max_clicks": 5, "has_password": true,
		"other_destinations": ["https://example.com/uk"]}`, a.call("get_link", `{"link": "sale"}`))

	assert.JSONEq(t, `{"updated": true, "link": {"short_url": "https://go.example/spring", "code": "spring", "url": "https://example.com/new", "tags": ["kept", "new"],
		"status": "active", "created_at": "2030-01-31T12:00:00Z", "has_password": true, "other_destinations": ["https://example.com/uk"]}}`,
		a.call("update_link", `{"link": "sale", "alias": "spring", "disabled": false, "clear": ["expires_at", "max_clicks"]}`))
}

func TestLinksAreFoundAPageAtATimeUntilTheyAreDeleted(t *testing.T) {
	t.Parallel()
	a := newAssistant(t)
	a.call("create_link", `{"url": "https://example.com/", "alias": "one", "title": "Winter boots", "tags": ["shop"]}`)
	a.call("create_link", `{"url": "https://example.com/", "alias": "two", "starts_at": "2031-01-01T00:00:00Z"}`)
	only := func(code, arguments string) (page string) {
		page = a.call("find_links", arguments)
		assert.Regexp(t, `^\[\{"short_url":"https://go.example/`+code+`"[^{]*\]$`, field(t, page, "links"))
		return page
	}
	cursor := field(t, only("two", `{"limit": 1}`), "next_cursor")
	assert.Empty(t, field(t, only("one", `{"limit": 1, "cursor": `+cursor+`}`), "next_cursor"))
	only("one", `{"limit": 1, "order": "oldest"}`)
	only("one", `{"search": "boot"}`)
	only("one", `{"tag": "shop"}`)
	only("two", `{"status": "scheduled"}`)

	assert.JSONEq(t, `{"in_trash": true}`, a.call("delete_link", `{"link": "https://go.example/two"}`))
	only("one", `{}`)
	recovered, err := a.links.Recover(t.Context(), owner, []link.ID{link.Key("", "two")})
	require.NoError(t, err)
	assert.NoError(t, recovered[0].Err)
}

func TestAKeyReachesOnlyItsScopesAndItsWorkspace(t *testing.T) {
	t.Parallel()
	a := newAssistant(t)
	a.as("links:create").call("create_link", `{"url": "https://example.com/", "alias": "sale"}`)
	const named, edit = `{"link": "sale"}`, `{"link": "sale", "title": "New"}`
	for tool, arguments := range map[string]string{"get_link": named, "update_link": edit, "delete_link": named, "report": named} {
		a.as("links:create").refused(tool, arguments, "FORBIDDEN: ")
		a.as("stranger").refused(tool, arguments, "NOT_FOUND (link): ")
	}
	a.as("links:read").refused("create_link", `{"url": "https://example.com/"}`, "FORBIDDEN: ", "links:create")
	a.as("stats:read").refused("find_links", `{}`, "FORBIDDEN: ")
	a.as("stats:read").refused("report", `{"top_links": true}`, "FORBIDDEN: ")
	a.as("links:read").refused("report", `{}`, "FORBIDDEN: ")
	a.as("links:read").refused("find_links", `{"order": "most_clicked"}`, "FORBIDDEN")
	assert.NotContains(t, a.as("links:read").call("find_links", `{}`), "clicks")
	assert.JSONEq(t, `{"updated": true}`, a.as("links:change").call("update_link", edit))
	assert.JSONEq(t, `{"updated": true}`, a.as("links:change").call("update_link", `{"link": "sale", "add_tags": ["a"]}`))
}
