package child

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALongLogMovesToItsCopyWhileTheServerKeepsWriting(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "server.log")
	log, _, err := openLog(path)
	require.NoError(t, err)
	defer log.Close()

	for _, letter := range []string{"a", "b"} {
		_, err = log.WriteString(strings.Repeat(letter, maxLogSize+1))
		require.NoError(t, err)
		require.NoError(t, trimLog(path))
	}
	_, err = log.WriteString("latest")
	require.NoError(t, err)
	require.NoError(t, trimLog(path))

	current, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "latest", string(current))
	older, err := os.ReadFile(path + ".1")
	require.NoError(t, err)
	assert.Empty(t, strings.Trim(string(older), "b"))
	assert.Equal(t, maxLogSize+1, strings.Count(string(older), "b"))
}

func TestAFailureQuotesOnlyItsOwnRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	failure := func(output string) error {
		process, err := Start(t.Context(), Spec{Name: "server", Dir: dir, Path: "/bin/sh", Args: []string{"-c", `echo "$0"; exit 3`, output}})
		require.NoError(t, err)
		return process.Failure()
	}

	assert.ErrorContains(t, failure(`{"s":"I","msg":"Starting"}
{"s":"E","msg":"Cannot write","attr":{"error":"No space left"}}
{"s":"I","msg":"Shutting down"}`), `server stopped (exit status 3): Cannot write {"error":"No space left"}; its log is`)
	assert.ErrorContains(t, failure("Address already in use"), "server stopped (exit status 3): Address already in use; its log is")
}
