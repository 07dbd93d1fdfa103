package service

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/platform/paging"
)

func FuzzAVersionCursorIsRefusedOrInRange(f *testing.F) {
	for _, seed := range []string{"v1z"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		// Few changes to base64 leave anything readable in it, so the content is what varies.
		for _, text := range []string{content, base64.RawURLEncoding.EncodeToString([]byte(content))} {
			if below, err := parseVersionCursor(text, 100); err != nil {
				require.ErrorIs(t, err, paging.ErrCursor)
			} else {
				require.True(t, 1 <= below && below <= 101, below)
			}
		}
	})
}
