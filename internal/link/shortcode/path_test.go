package shortcode

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVisitLosesPunctuationOfAnyScriptAndInvisibleCharacters(t *testing.T) {
	t.Parallel()
	for _, alias := range []string{"promo", "a-", "a_", "a~", "छूट", "👨\u200d👩\u200d👧", "❤\ufe0f", "*\ufe0f\u20e3", "wow‼", "〰", "🏴\U000e0067\U000e0062\U000e007f"} {
		for _, glued := range []string{"。", "।", "”", "»", "؟", "」、", "…", "}", "**", "?", "`", "＞", "\n", "\u200b", "\u200e", "\u200d", "\ufeff", ").\u2069", "\u202c。 "} {
			code, _ := FromPath("/\u200f" + alias + glued)
			assert.Equal(t, alias, code, "%+q", glued)
		}
	}
	code, _ := FromPath("/pro\u00admo/\u200bcafe\u2060\u0301\ufe0f")
	assert.Equal(t, "promo/café", code)
	for _, path := range []string{"/ap\u200bi/x", "/\u200b", "/。", "/a。b", "/a/.\u200b./b"} {
		_, ok := FromPath(path)
		assert.False(t, ok, "%+q", path)
	}
}

func TestAPathIsReadAsItsLongestCodeFirst(t *testing.T) {
	t.Parallel()
	beneath := func(code, rest string) Reading { return Reading{Code: code, Rest: rest, Beneath: true} }
	for path, want := range map[string][]Reading{
		"/a":           {{Code: "a"}},
		"/a/":          {{Code: "a", Rest: "/"}},
		"/a).&x=1/2&y": {{Code: "a", Query: "x=1/2&y"}},
		"/a+%E3%80%82": {{Code: "a", Preview: true}},
		"/a/b&x=1":     {{Code: "a/b", Query: "x=1"}, beneath("a", "/b&x=1")},
		"/a/c++":       {beneath("a", "/c++")},
		"/a/b%2Fc":     {{Code: "a/b/c"}, beneath("a", "/b%2Fc")},
		"/a//b":        {beneath("a", "//b")},
		"/a/b/c/d/e":   {beneath("a/b/c/d", "/e"), beneath("a/b/c", "/d/e"), beneath("a/b", "/c/d/e"), beneath("a", "/b/c/d/e")},
		"/API/b":       nil,
		"//a":          nil,
		"/":            nil,
	} {
		assert.Equal(t, want, Readings(path), path)
	}
}

func TestAllSpellingsOfACodeFoldToOne(t *testing.T) {
	t.Parallel()
	for want, spellings := range map[string][]string{
		"shop/a1": {"SHOP/A1"}, "café": {"CAFÉ"}, "strasse": {"straße", "STRAẞE", "STRASSE"}, "οδοσ": {"οδος", "ΟΔΟΣ"},
		"ilik": {"ılık", "İLİK", "ILIK"}, "меню": {"МЕНЮ"}, "할인❤\ufe0f": {"할인❤\ufe0f"},
	} {
		for _, spelling := range spellings {
			assert.Equal(t, want, Fold(spelling))
		}
	}
}

func TestAWordIsToldFromAGeneratedCode(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"faq", "Summer", "SALE24", "my-Link", "SpringSale", "k3m9x2ab", "Café", "4c92XbA/hats"} {
		assert.False(t, LooksGenerated(code), code)
	}
	for _, code := range []string{"aB3xQ", "Abc12", "3xk9a2b", "shop/4c92XbA", "7", strings.Repeat("a1", 11)} {
		assert.True(t, LooksGenerated(code), code)
	}
}

func FuzzAReadingHasAPossibleCodeAndTheEndOfThePath(f *testing.F) {
	addTypedCodes(f)
	f.Add("a/b%2Fc/+&d=/e")
	f.Fuzz(func(t *testing.T, path string) {
		for _, reading := range Readings("/" + path) {
			alias, err := Alias(reading.Code)
			require.NoError(t, err)
			require.Equal(t, reading.Code, alias)
			require.Contains(t, path, reading.Rest)
			if reading.Beneath {
				start, found := strings.CutSuffix(path, reading.Rest)
				require.True(t, found && reading.Rest[0] == '/')
				if decoded, err := url.PathUnescape(start); err == nil {
					code, _ := FromPath("/" + decoded)
					require.Equal(t, reading.Code, code)
				}
			}
		}
	})
}
