package tag

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/link/store"
	"hopline/internal/platform/paging"
)

func FuzzACursorIsRefusedOrAmongTheTags(f *testing.F) {
	for _, seed := range []string{store.TagFacet("spring")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		// Few changes to base64 leave anything readable in it, so the content is what varies.
		for _, text := range []string{content, base64.RawURLEncoding.EncodeToString([]byte(content))} {
			if from, _, err := tagRange("s", paging.Request{After: text}); err != nil {
				require.ErrorIs(t, err, paging.ErrCursor)
			} else {
				require.True(t, strings.HasPrefix(from, store.TagFacet("")), "%q is not among the tags", from)
				require.GreaterOrEqual(t, from, store.TagFacet("s"))
			}
		}
	})
}
