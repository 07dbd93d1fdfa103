package link

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAnIDIsRefusedOrNamesOneCode(f *testing.F) {
	for _, seed := range []string{" sale"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		// Few changes to base64 leave anything readable in it, so the content is what varies.
		for _, text := range []string{content, base64.RawURLEncoding.EncodeToString([]byte(content))} {
			if id := ParseID(text); id != "" {
				require.Equal(t, text, Key(id.Host(), id.Code()).Public())
			}
		}
	})
}
