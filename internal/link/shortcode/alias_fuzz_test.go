package shortcode

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

func addTypedCodes(f *testing.F) {
	for _, seed := range []string{
		"sale", "a/b/c/d", "cafe\u0301/menu", "API/x", "a..", "..", "a//b", "sale).", "メニュー\u3000", "\xff", "\u212a", "a\u037e",
		"*\ufe0f\u20e3", "👩\u200d💻", "🏴\U000e0067\U000e0062\U000e007f", strings.Repeat("é", MaxLength), "a" + strings.Repeat("\u0301", 30),
	} {
		f.Add(seed)
	}
}

func FuzzAnAcceptedAliasCanBeVisited(f *testing.F) {
	addTypedCodes(f)
	f.Fuzz(func(t *testing.T, typed string) {
		alias, err := Alias(typed)
		if err != nil {
			require.Equal(t, fault.InvalidAlias, fault.CodeOf(err))
			require.True(t, utf8.ValidString(err.Error()))
			return
		}
		again, err := Alias(alias)
		require.NoError(t, err)
		require.Equal(t, alias, again)

		for _, spelling := range []string{alias, typed, alias + ").", alias + "/"} {
			visited, err := url.Parse("https://short.example/" + spelling)
			require.NoError(t, err)
			code, ok := FromPath(visited.Path)
			require.True(t, ok, "%+q", spelling)
			require.Equal(t, alias, code)
		}
	})
}

// The quick reading of an ASCII path must not let through what the full check refuses.
func FuzzAPathAsksOnlyForAPossibleCode(f *testing.F) {
	addTypedCodes(f)
	f.Fuzz(func(t *testing.T, path string) {
		if code, ok := FromPath("/" + path); ok {
			alias, err := Alias(code)
			require.NoError(t, err)
			require.Equal(t, code, alias)
		}
	})
}
