//go:build javascript

// These tests need Node.js and the packages in testdata/clients, which `make test-clients` installs.

package main

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// node returns a script's command, set to use the server.
func (s *server) node(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "node", args...)
	cmd.Dir, cmd.Stderr = filepath.Join("testdata", "clients"), s.t.Output()
	cmd.Env = append(os.Environ(), "HOPLINE_GRAPHQL_URL="+s.base+"/graphql", "HOPLINE_API_KEY="+s.key)
	return cmd
}

func TestJavaScriptAuditOfGraphQLOverHTTPPasses(t *testing.T) {
	t.Parallel()
	printed, err := migrated(t).server().node("audit.js").Output()
	require.NoError(t, err)
	var audits []struct{ Name, Status, Reason string }
	require.NoError(t, json.Unmarshal(printed, &audits))

	binding := 0
	for _, audit := range audits {
		if !strings.HasPrefix(audit.Name, "MAY") {
			binding++
			assert.Equal(t, "ok", audit.Status, "%s: %s", audit.Name, audit.Reason)
		}
	}
	assert.Greater(t, binding, 30)
}

func TestJavaScriptClientIsGeneratedFromTheRunningServer(t *testing.T) {
	t.Parallel()
	s, folder := migrated(t).server(), t.TempDir()
	settings, err := json.Marshal(vars{
		"schema": s.base + "/graphql", "documents": "operations.graphql",
		"generates": vars{folder + "/": vars{"preset": "client"}},
	})
	require.NoError(t, err)
	file := filepath.Join(folder, "codegen.json")
	require.NoError(t, os.WriteFile(file, settings, 0o600))

	printed, err := s.node("node_modules/.bin/graphql-codegen", "--config", file).Output()
	require.NoError(t, err, string(printed))

	client, err := os.ReadFile(filepath.Join(folder, "graphql.ts"))
	require.NoError(t, err)
	for _, name := range []string{"type CreateLinkInput", "const ShortenDocument", "const TimelineDocument"} {
		assert.Contains(t, string(client), "export "+name)
	}
}

func TestJavaScriptSubscriberGetsAClickMadeOnAnotherServer(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	visited, watched := in.server(), in.server(noWorker)
	visited.mustCreate(vars{"url": "https://example.com/", "alias": "sale", "externalId": "order-1"})
	subscriber := watched.node("subscribe.js")
	printed, err := subscriber.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, subscriber.Start())
	lines := bufio.NewScanner(printed)
	require.True(t, lines.Scan())
	require.Equal(t, "subscribed", lines.Text())

	visited.location("sale")

	require.True(t, lines.Scan())
	assert.JSONEq(t, `{"data": {"clicks": {"node": {"code": "sale", "externalId": "order-1"}}}}`, lines.Text())
	assert.NoError(t, subscriber.Wait())
}
