package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestItBuildsOnlyWhenASourceHasChanged(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	write := func(path, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o600))
	}
	builds := func() (did bool) {
		require.NoError(t, buildIfStale(root, func() error {
			did = true
			write(built+"/app/index.html", "page")
			return nil
		}))
		return did
	}
	write(schema, "type Query")
	write(ui+"/src/main.tsx", "one")
	assert.True(t, builds())
	assert.False(t, builds())

	for path, isSource := range map[string]bool{
		schema: true, ui + "/src/main.tsx": true, ui + "/package-lock.json": true,
		ui + "/tests/links.spec.ts": false, ui + "/node_modules/a/index.js": false, ui + "/src/api/operations.ts": false,
	} {
		write(path, "two")
		assert.Equal(t, isSource, builds(), path)
	}
	for _, path := range []string{ui + "/src/main.tsx", built + "/app"} {
		require.NoError(t, os.RemoveAll(filepath.Join(root, path)))
		assert.True(t, builds(), "without %s", path)
	}

	write(schema, "broken")
	require.Error(t, buildIfStale(root, func() error { return errors.New("half done") }))
	write(schema, "two")
	assert.True(t, builds(), "a failed build may have spoilt the output")
}

func TestPackagesAreInstalledOnlyWhenTheyDifferFromTheLock(t *testing.T) {
	t.Parallel()
	const wanted = `{"packages": {"": {}, "a": {"version": "1"}, "a-darwin": {"version": "1", "optional": true}}}`
	for present, want := range map[string]bool{
		`{"packages": {"a": {"version": "1"}}}`:                               true,
		`{"packages": {"a": {"version": "1"}, "a-darwin": {"version": "1"}}}`: true,
		`{"packages": {"a": {"version": "2"}}}`:                               false,
		`{"packages": {"a": {"version": "1"}, "b": {"version": "1"}}}`:        false,
		`{"packages": {}}`: false,
		``:                 false,
	} {
		assert.Equal(t, want, installed(fstest.MapFS{
			"package-lock.json": {Data: []byte(wanted)}, "node_modules/.package-lock.json": {Data: []byte(present)},
		}), present)
	}
}
