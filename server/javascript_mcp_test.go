//go:build javascript

package main

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/web/mcp"
)

func TestJavaScriptAssistantUsesEveryTool(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	assistant := s.node("assistant.js")
	assistant.Dir, assistant.Env = filepath.Join("testdata", "mcp"), append(assistant.Env, "HOPLINE_MCP_URL="+s.base+"/-/mcp")
	input, err := assistant.StdinPipe()
	require.NoError(t, err)
	printed, err := assistant.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, assistant.Start())
	results := json.NewDecoder(printed)
	var listed []string
	require.NoError(t, results.Decode(&listed))
	assert.ElementsMatch(t, mcp.Tools(), listed)
	call := func(name string, arguments vars) (result struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent map[string]any
	}) {
		require.NoError(t, json.NewEncoder(input).Encode(vars{"name": name, "arguments": arguments}))
		require.NoError(t, results.Decode(&result))
		return result
	}

	create := vars{"url": "https://example.com/old", "alias": "sale"}
	named := vars{"link": call("create_link", create).StructuredContent["short_url"]}
	taken := call("create_link", create)
	assert.True(t, taken.IsError)
	assert.Contains(t, taken.Content[0].Text, "ALIAS_TAKEN")
	assert.False(t, call("update_link", vars{"link": "sale", "url": "https://example.com/new", "add_tags": []string{"spring"}}).IsError)
	assert.Equal(t, "https://example.com/new", s.location("sale"))
	s.awaitVisits("sale", 1)

	report := call("report", vars{"tag": "spring", "timeline": "day", "breakdowns": []string{"device"}, "top_links": true}).StructuredContent
	assert.Subset(t, report, map[string]any{"clicks": 1.0})
	assert.Len(t, report["timeline"], 30)
	assert.Len(t, report["top_links"], 1)
	assert.Subset(t, call("get_link", named).StructuredContent, map[string]any{"url": "https://example.com/new", "clicks": 1.0})
	assert.Len(t, call("find_links", vars{"search": "spring"}).StructuredContent["links"], 1)
	assert.False(t, call("delete_link", named).IsError)
	assert.Empty(t, call("find_links", vars{}).StructuredContent["links"])

	require.NoError(t, input.Close())
	assert.NoError(t, assistant.Wait())
}
