package mcp_test

import (
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/web/mcp"
)

type withKey struct{ http.RoundTripper }

func (w withKey) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer owner")
	return w.RoundTripper.RoundTrip(r)
}

func TestAClientOfTheNewestProtocolListsAndCallsTheTools(t *testing.T) {
	t.Parallel()
	a := newAssistant(t)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{
		Endpoint: a.server.URL, HTTPClient: &http.Client{Transport: withKey{a.server.Client().Transport}},
	}, nil)
	require.NoError(t, err)
	defer session.Close()
	assert.False(t, session.InitializeResult().Capabilities.Tools.ListChanged)

	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	var all, reading, destructive []string
	for _, tool := range listed.Tools {
		if all = append(all, tool.Name); tool.Annotations.ReadOnlyHint {
			reading = append(reading, tool.Name)
		} else if *tool.Annotations.DestructiveHint {
			destructive = append(destructive, tool.Name)
		}
	}
	assert.ElementsMatch(t, mcp.Tools(), all)
	assert.ElementsMatch(t, []string{"find_links", "get_link", "report"}, reading)
	assert.ElementsMatch(t, []string{"update_link", "delete_link"}, destructive)

	made, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "create_link", Arguments: map[string]any{"url": "example.com", "alias": "menu"}})
	require.NoError(t, err)
	assert.Subset(t, made.StructuredContent, map[string]any{"short_url": "https://go.example/menu"})
}

func TestARequestThatCannotBeServedGetsItsStatusAndCause(t *testing.T) {
	t.Parallel()
	a, list := newAssistant(t), message("find_links", "{}")
	for _, c := range []struct {
		key, method, body string
		status            int
		cause             string
	}{
		{"", http.MethodPost, list, http.StatusUnauthorized, "Send an API key"},
		{"", http.MethodGet, "", http.StatusUnauthorized, "Send an API key"},
		{"wrong", http.MethodPost, list, http.StatusUnauthorized, "The key is wrong."},
		{"owner", http.MethodGet, "", http.StatusMethodNotAllowed, "Method Not Allowed"},
		{"owner", http.MethodPost, " [" + list + "]", http.StatusBadRequest, "not a batch"},
		{"owner", http.MethodPost, "{", http.StatusBadRequest, "malformed"},
		{"owner", http.MethodPost, message("create_link", "{\"url\": \"https://example.com/caf\xe9\"}"), http.StatusBadRequest, "not UTF-8"},
		{"owner", http.MethodPost, list + strings.Repeat(" ", 300<<10), http.StatusRequestEntityTooLarge, "exceeds"},
		{"owner", http.MethodPost, message("erase_link", "{}"), http.StatusOK, "unknown tool"},
		{"owner", http.MethodPost, message("find_links", "null"), http.StatusOK, `"links":[]`},
	} {
		got := a.as(c.key).send(c.method, c.body)
		assert.Equal(t, c.status, got.status, c.cause)
		assert.Contains(t, got.body, c.cause)
	}
}

func TestQuotasAndTheRequestRateHold(t *testing.T) {
	t.Parallel()
	a := newAssistant(t).as("thrifty")
	a.call("create_link", `{"url": "https://example.com/"}`)
	a.refused("create_link", `{"url": "https://example.com/"}`, "RATE_LIMITED: ")
	for range 48 {
		a.call("find_links", "{}")
	}
	got := a.send(http.MethodPost, message("find_links", "{}"))
	assert.Equal(t, http.StatusTooManyRequests, got.status)
	assert.NotEmpty(t, got.header.Get("Retry-After"))
}

func TestAPanicGoesOnlyToTheLog(t *testing.T) {
	t.Parallel()
	a := newAssistant(t, func(opts *mcp.Options) { opts.Analytics = nil })
	got := a.send(http.MethodPost, message("report", "{}"))
	assert.Contains(t, got.body, got.header.Get("X-Request-Id"))
	assert.NotContains(t, got.body, "nil pointer")
	assert.Contains(t, a.log.String(), "nil pointer")
}
