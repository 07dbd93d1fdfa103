//go:build javascript

// `make test-clients` runs these tests, which need Node.js and the packages in testdata/clients.

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// compare returns what a tool printed about two versions of an API's file, and an error if the second breaks a client of the first.
func compare(t *testing.T, released, current string) (string, error) {
	t.Helper()
	tool, folder := []string{"node", "breaking.js"}, "clients"
	if filepath.Base(current) == filepath.Base(openAPIFile) {
		tool, folder = []string{"go", "tool", "oasdiff", "breaking", "--fail-on=WARN", "--severity-levels=levels.txt", "--flatten-allof"}, "oasdiff"
	}
	for _, file := range []string{released, current} {
		path, err := filepath.Abs(file)
		require.NoError(t, err)
		tool = append(tool, path)
	}
	cmd := exec.CommandContext(t.Context(), tool[0], tool[1:]...)
	cmd.Dir = filepath.Join("testdata", folder)
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func TestAPIsBreakNoClientOfAnyRelease(t *testing.T) {
	for _, folder := range releaseFolders(t) {
		for _, file := range []string{schemaFile, openAPIFile} {
			released := filepath.Join(folder, filepath.Base(file))
			printed, err := compare(t, released, file)
			assert.NoError(t, err, "since %s:\n%s", released, printed)
		}
	}
}

func TestAPIsMayGainButNotLose(t *testing.T) {
	const link, input, status = "\ntype Link {\n", "\ninput CreateLinkInput {\n", "\nenum LinkStatus {\n"
	const property = "        short_url: { type: string, description: The address to hand out. }\n"
	for _, c := range []struct {
		about, file, at, with string
		// mayGain is false for what old clients do not send.
		mayGain bool
	}{
		{"a field", schemaFile, link, link + "novelty: String\n", true},
		{"an enum's value", schemaFile, status, status + "novelty\n", true},
		{"an optional input", schemaFile, input, input + "novelty: String\n", true},
		{"a required input", schemaFile, input, input + "novelty: String!\n", false},
		{"a property", openAPIFile, property, property + "        novelty: { type: string }\n", true},
		{"an enum's value", openAPIFile, "enum: [active, ", "enum: [novelty, active, ", true},
		{"a path", openAPIFile, "\npaths:\n", "\npaths:\n  /novelty: { get: { responses: { '204': { description: Done. } } } }\n", true},
	} {
		name := filepath.Base(c.file)
		t.Run(c.about+" in "+name, func(t *testing.T) {
			text := contents(t, c.file)
			require.Contains(t, text, c.at)
			larger := saved(t, name, strings.Replace(text, c.at, c.with, 1))

			printed, err := compare(t, c.file, larger)
			assert.Equal(t, c.mayGain, err == nil, "adding it:\n%s", printed)

			printed, err = compare(t, larger, c.file)
			assert.Error(t, err, "removing it")
			assert.Contains(t, printed, "novelty")
		})
	}
}
