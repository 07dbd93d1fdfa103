//go:build javascript

package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJavaScriptSDKOfShlinkUsesEveryRoute(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	s.vouchFor("brand.example")
	script := s.node("drive.js", s.base)
	script.Dir = filepath.Join("testdata", "shlink")

	printed, err := script.Output()

	require.NoError(t, err)
	assert.Equal(t, "Not called: []\n", string(printed))
}
