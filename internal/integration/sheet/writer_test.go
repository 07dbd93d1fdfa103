package sheet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWrittenFileStartsWithOneByteOrderMark(t *testing.T) {
	t.Parallel()
	var file strings.Builder
	w := NewWriter(&file)
	require.NoError(t, w.Write([]string{"name, in full", "url"}))
	assert.Empty(t, file.String(), "the mark waits for the rows")

	require.NoError(t, w.Flush())
	require.NoError(t, w.Write([]string{"Café 메뉴", "https://example.com/"}))
	require.NoError(t, w.Flush())
	assert.Equal(t, "\xef\xbb\xbf\"name, in full\",url\nCafé 메뉴,https://example.com/\n", file.String())
}
