//go:build javascript

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

// The guide's own blocks run, in a workspace with the default quotas. The packages of testdata/clients stand in for its npm install.
func TestJavaScriptPartnerFollowsTheGuide(t *testing.T) {
	s, folder := migrated(t).server(), t.TempDir()
	owner := s.owner("partner@example.com")
	partner := owner.newKey("CREATE_LINKS", "CHANGE_LINKS", "READ_LINKS", "READ_STATS")
	packages, err := filepath.Abs(filepath.Join("testdata", "clients", "node_modules"))
	require.NoError(t, err)
	require.NoError(t, os.Symlink(packages, filepath.Join(folder, "node_modules")))
	run := func(script string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir, cmd.Stderr = folder, t.Output()
		cmd.Env = append(os.Environ(), "HOPLINE_BASE_URL="+s.base, "HOPLINE_API_KEY="+partner.key, "ADMIN_KEY="+s.key, "WORKSPACE="+owner.Workspace,
			"npm_config_offline=true", "no_proxy=*")
		printed, err := cmd.Output()
		require.NoError(t, err, "%s\n%s", script, printed)
		return string(printed)
	}

	for _, block := range codeBlocks(t, "docs/partners.md") {
		first, _, _ := strings.Cut(block.text, "\n")
		if block.language == "ts" {
			require.NoError(t, os.WriteFile(filepath.Join(folder, strings.TrimPrefix(first, "// ")), []byte(block.text), 0o600))
		} else if wanted, installs := strings.CutPrefix(first, "npm install "); installs {
			for name := range strings.FieldsSeq(wanted) {
				require.DirExists(t, filepath.Join(packages, strings.TrimSuffix(name, "@5")))
			}
		} else {
			run(block.text)
		}
	}

	// A batch that the client had to repeat may have been stored the first time.
	sent := strings.ReplaceAll(run("node send.mjs"), " unchanged ", " created ")
	lines := strings.Split(strings.TrimSpace(sent), "\n")
	require.Len(t, lines, 10_000)
	require.Equal(t, strings.ReplaceAll(sent, " created ", " unchanged "), run("node send.mjs"), "a second run gets the same links, unchanged")
	assert.Equal(t, 10_000, partner.linkCount())

	codeOf := func(person int) string { return lines[person-1][strings.LastIndex(lines[person-1], "/")+1:] }
	awaitClick := func(want string) {
		var got string
		testenv.Eventually(t, "the feed has "+want, func() bool {
			time.Sleep(100 * time.Millisecond)
			got = run("node clicked.mjs")
			return got != ""
		})
		assert.Equal(t, want+"\n", got)
	}
	s.location(codeOf(1), "User-Agent", "Slackbot-LinkExpanding 1.0")
	s.location(owner.mustCreate(vars{"url": "https://example.com/other"}).Code, "User-Agent", androidPhone)
	s.location(codeOf(7), "User-Agent", androidPhone)
	awaitClick(`spring-7 {"name":"Customer 7"}`)
	s.location(codeOf(10_000), "User-Agent", androidPhone)
	awaitClick(`spring-10000 {"name":"Customer 10000"}`)
}
