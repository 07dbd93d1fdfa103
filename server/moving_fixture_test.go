package main

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/app/cli"
	"hopline/internal/app/config"
)

// ran is the end of a client command.
type ran struct {
	status   int
	out, err string
}

// hopline runs a client command in this process, with the client's server and key.
func (c *client) hopline(name string, args ...string) ran {
	c.t.Helper()
	var out, said bytes.Buffer
	err := cli.Run(c.t.Context(), config.Server, append([]string{name}, args...), cli.Console{
		Environ: []string{"HOPLINE_BASE_URL=" + c.base, "HOPLINE_API_KEY=" + c.key}, In: strings.NewReader(""), Out: &out, Err: &said, After: time.After,
	})
	return ran{cli.ExitStatus(err), out.String(), said.String()}
}

// mustRun returns the output of a command that has to work.
func (c *client) mustRun(name string, args ...string) string {
	c.t.Helper()
	got := c.hopline(name, args...)
	require.Zero(c.t, got.status, got.err)
	return got.out
}

type importCounts struct{ Created, Updated, Unchanged, Skipped, Failed int }

type importJob struct {
	ID, Status string
	Counts     importCounts
}

// imports returns the workspace's, the newest first.
func (c *client) imports() []importJob {
	c.t.Helper()
	return ask[struct{ Nodes []importJob }](c, `{ it: imports { nodes { id status counts { created updated unchanged skipped failed } } } }`, nil).Nodes
}

// saved returns the path of a new file.
func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// column returns the cells under a heading in a CSV text.
func column(t *testing.T, text, heading string) (cells []string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	require.NoError(t, err)
	require.NotEmpty(t, rows)
	require.Contains(t, rows[0], heading)
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], heading)])
	}
	return cells
}
