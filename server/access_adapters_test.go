package main

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
)

// adapterRules has an entry for every route of Shlink's API, action of YOURLS's, and tool of MCP.
var adapterRules = map[string]rule{
	"GET /rest/v3/health":                            {needs: anyone},
	"GET /rest/v3/mercure-info":                      {needs: anyCaller, ends: "501"},
	"GET /rest/v3/short-urls":                        {needs: readers},
	"POST /rest/v3/short-urls":                       {needs: creators, call: `{"longUrl": "https://example.com/"}`},
	"GET /rest/v3/short-urls/shorten":                {needs: creators, query: "longUrl=https://example.com/"},
	"GET /rest/v3/short-urls/{code}":                 {needs: readers},
	"PATCH /rest/v3/short-urls/{code}":               {needs: curators, call: `{"title": "New"}`},
	"DELETE /rest/v3/short-urls/{code}":              {needs: changers},
	"GET /rest/v3/short-urls/{code}/visits":          {needs: analysts},
	"GET /rest/v3/short-urls/{code}/redirect-rules":  {needs: readers},
	"POST /rest/v3/short-urls/{code}/redirect-rules": {needs: curators, call: `{"redirectRules": []}`},
	"GET /rest/v3/tags":                              {needs: readers},
	"GET /rest/v3/tags/stats":                        {needs: readers},
	"PUT /rest/v3/tags":                              {needs: changers, call: `{"oldName": "<tag>", "newName": "<name>"}`},
	"DELETE /rest/v3/tags":                           {needs: changers, query: "tags[]=<name>"},
	"GET /rest/v3/tags/{tag}/visits":                 {needs: analysts},
	"GET /rest/v3/domains":                           {needs: onlookers},
	"PATCH /rest/v3/domains/redirects":               {needs: manage, call: `{"domain": "<host>", "baseUrlRedirect": "https://example.org/"}`},
	"GET /rest/v3/domains/{host}/visits":             {needs: analysts},
	"GET /rest/v3/visits":                            {needs: analysts},
	"GET /rest/v3/visits/non-orphan":                 {needs: analysts},
	"GET /rest/v3/visits/orphan":                     {needs: analysts},
	"DELETE /rest/v3/visits/orphan":                  {needs: changers},

	"GET /yourls-api.php?action=version":   {needs: anyCaller},
	"GET /yourls-api.php?action=shorturl":  {needs: creators, query: "url=https://example.com/"},
	"GET /yourls-api.php?action=expand":    {needs: readers, query: "shorturl=<code>"},
	"GET /yourls-api.php?action=url-stats": {needs: reporters, query: "shorturl=<code>"},
	"GET /yourls-api.php?action=stats":     {needs: reporters, query: "filter=last&limit=5"},
	"GET /yourls-api.php?action=db-stats":  {needs: reporters},

	"MCP.create_link": {needs: creators, call: `{"url": "https://example.com/"}`},
	"MCP.find_links":  {needs: readers, call: `{}`},
	"MCP.get_link":    {needs: readers, call: `{"link": "<code>"}`},
	"MCP.update_link": {needs: changers, call: `{"link": "<code>", "title": "New"}`},
	"MCP.delete_link": {needs: changers, call: `{"link": "<code>"}`},
	"MCP.report":      {needs: analysts, call: `{"link": "<code>"}`},
}

// tryRoute presents the caller's key as that API's own clients do.
func (c *client) tryRoute(method, path string, body any) (refusal, answer string) {
	var got page
	switch keyless := c.as(""); {
	case strings.HasPrefix(path, "/rest/"):
		got = keyless.rest(method, path, body, "X-Api-Key", c.key)
	case strings.HasPrefix(path, "/yourls-api.php"):
		got = keyless.rest(method, path+"&signature="+url.QueryEscape(c.key), body)
		if got.status == http.StatusForbidden && c.key == "" { // YOURLS has no 401.
			got.status = http.StatusUnauthorized
		}
	default:
		got = c.rest(method, path, body)
	}
	return routeRefusal(got), got.body
}

func (c *client) tryTool(name, arguments string) (refusal, answer string) {
	call := vars{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": vars{"name": name, "arguments": json.RawMessage(arguments)}}
	got := c.rest(http.MethodPost, "/-/mcp", call, "Accept", "application/json, text/event-stream")
	if got.status != http.StatusOK {
		return routeRefusal(got), got.body
	}
	var reply struct {
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	require.NoError(c.t, json.Unmarshal([]byte(got.body), &reply), got.body)
	require.NotEmpty(c.t, reply.Result.Content, got.body)
	if reply.Result.IsError {
		refusal = strings.TrimSuffix(strings.Fields(reply.Result.Content[0].Text)[0], ":")
	}
	return refusal, got.body
}
