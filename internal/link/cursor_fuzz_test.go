package link

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

func FuzzACursorOrIDIsRefusedOrNamesOnePlace(f *testing.F) {
	for _, seed := range []string{`{"o":"MOST_CLICKED","p":3,"c":17,"i":" sale"}`, `{"o":"NEWEST","c":-1,"i":"go.example é"}`, tagFacet("spring"), " sale", "v1z"} {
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
					require.NotEmpty(t, order.stretches(at, []bool{false, true}))
				}
			}

			if below, err := parseVersionCursor(text, 100); err != nil {
				require.ErrorIs(t, err, paging.ErrCursor)
			} else {
				require.True(t, 1 <= below && below <= 101, below)
			}

			if from, _, err := tagRange("s", paging.Request{After: text}); err != nil {
				require.ErrorIs(t, err, paging.ErrCursor)
			} else {
				require.True(t, strings.HasPrefix(from, tagFacet("")), "%q is not among the tags", from)
				require.GreaterOrEqual(t, from, tagFacet("s"))
			}

			if id := ParseID(text); id != "" {
				require.Equal(t, text, Key(id.Host(), id.Code()).Public())
			}
		}
	})
}
