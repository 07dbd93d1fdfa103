package search

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

func FuzzACursorIsRefusedOrNamesOnePlace(f *testing.F) {
	for _, seed := range []string{`{"o":"MOST_CLICKED","p":3,"c":17,"i":" sale"}`, `{"o":"NEWEST","c":-1,"i":"go.example é"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		// Few changes to base64 leave anything readable in it, so the content is what varies.
		for _, text := range []string{content, base64.RawURLEncoding.EncodeToString([]byte(content))} {
			for _, order := range []Order{Newest, Oldest, MostClicked} {
				if at, err := order.parseCursor(text); err != nil {
					require.Equal(t, fault.BadRequest, fault.CodeOf(err))
				} else if text != "" {
					again, err := order.parseCursor(at.cursor())
					require.NoError(t, err)
					require.Equal(t, at, again)
					require.NotEmpty(t, order.ranges(at, Filter{}.clicked()))
				}
			}
		}
	})
}
