package destination_test

import (
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"github.com/stretchr/testify/require"

	"hopline/internal/link/destination"
)

func FuzzADeepLinkLeadsToAnAppOrIsCheckedAsAWebAddress(f *testing.F) {
	for _, seed := range []string{"shop://item/7", "tel:+123", "mailto:a@example.com", "example.com:8080/é", " JavaScript:x", "HTTPS:example.com", "my.app:1 2", "c:/x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		first, refusal := destination.ParseDeepLink(raw)
		if refusal != nil {
			require.NotEmpty(t, refusal.Message)
			return
		}
		again, refusal := destination.ParseDeepLink(first.URL)
		require.Nil(t, refusal)
		require.Equal(t, first, again)
		require.False(t, strings.ContainsFunc(first.URL, func(r rune) bool { return r <= ' ' || r > '~' }))

		if destination.IsWeb(first.URL) {
			require.Equal(t, accept(t, raw), first)
		} else if followed, err := whatwg.ParseRef("https://short.example/code", first.URL); err == nil {
			require.NotContains(t, []string{"http", "https", "javascript", "data", "file"}, followed.Scheme())
		}
	})
}
