package shortcode

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hopline/internal/dev/testenv/property"
	"hopline/internal/platform/fault"
)

type aliasCases struct {
	Accepted, Refused []string
	Visits            []struct {
		Alias, Path string
		Status      int
	}
}

func readCases(t *testing.T) (cases aliasCases) {
	text, err := os.ReadFile("testdata/aliases.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &cases))
	return cases
}

func TestAnAcceptedAliasIsKeptAsTypedAndCanBeVisited(t *testing.T) {
	t.Parallel()
	for _, typed := range append(readCases(t).Accepted,
		"a/b/c/d", "apis", "x/api", ".hidden", "a./b", "--", "٣٤٥", "二〇二五", strings.Repeat("한", 64),
		"👨\u200d👩\u200d👧", "❤\ufe0f", "👍🏽", "1\ufe0f\u20e3", "*\ufe0f\u20e3", "🇧🇩", "🏳\ufe0f\u200d🌈", "©\ufe0f", "➰", "⭐⭕",
		"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", "🏴\u200d☠\ufe0f",
	) {
		alias, err := Alias(typed)
		assert.NoError(t, err, typed)
		assert.Equal(t, typed, alias)
		code, ok := FromPath("/" + typed)
		assert.True(t, ok, typed)
		assert.Equal(t, typed, code)
	}
}

func TestARefusedAliasNamesItsField(t *testing.T) {
	t.Parallel()
	for _, typed := range append(readCases(t).Refused,
		"", " a", "a/", "a/b/c/d/e", "a/.../b", "-", "-/x", ".Well-Known/x", "a\x00", "a\xff", "a\\b", "*", "€", strings.Repeat("a", 65),
		"\u200d", "\ufe0f", "\u3164", "a\u200db", "🦊\u200d", "\u200d🦊", "🦊\u200d\u200d🦊", "a\ufe0f", "🦊\ufe0f\ufe0f", "a\u200b",
		"a\u202e", "a\u034f", "\u0301", "-\u0301", "#\ufe0f\u20e3", "a\U000e0067", "🏴\U000e0067", "\u2800",
	) {
		_, err := Alias(typed)
		faults := fault.All(err)
		require.Len(t, faults, 1, "%+q", typed)
		assert.Equal(t, fault.InvalidAlias, faults[0].Code)
		assert.Equal(t, "alias", faults[0].Field)
	}
}

func TestAliasesAndVisitsMeetInNFC(t *testing.T) {
	t.Parallel()
	alias, err := Alias("cafe\u0301")
	require.NoError(t, err)
	assert.Equal(t, "caf\u00e9", alias)
	code, _ := FromPath("/cafe\u0301).\u00a0")
	assert.Equal(t, alias, code)
}

func TestAVisitLosesTrailingPunctuation(t *testing.T) {
	t.Parallel()
	for _, visit := range readCases(t).Visits {
		address, err := url.Parse(visit.Path)
		require.NoError(t, err)
		code, ok := FromPath(address.Path)
		assert.True(t, ok)
		assert.Equal(t, visit.Status == http.StatusFound, Fold(code) == visit.Alias, visit.Path)
	}
	code, _ := FromPath(`/docs/.,;:!)]>"' `)
	assert.Equal(t, "docs", code)
}

func TestAPathIsACodeExactlyWhenItCouldBeAnAlias(t *testing.T) {
	t.Parallel()
	pieces := []string{"a", "API", "-", ".", "/", ")", " ", "+", "*", "\ufe0f\u20e3", "é", "\u0301", "🦊", "\u200d", "\xff", strings.Repeat("x", 31)}
	property.Check(t, func(t *rapid.T) {
		path := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		alias, err := Alias(tidy(path))
		code, ok := FromPath("/" + path)
		require.Equal(t, err == nil, ok)
		require.Equal(t, alias, code)
	})
}

// AllocsPerRun forbids t.Parallel.
func TestAnASCIIPathCostsNoAllocation(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		FromPath("/shop/4c92XbA).")
		FromPath("/wp-login.php?x")
	}))
}

func TestAPrefixLeavesRoomForItsCode(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{"shop", "a/b/c", strings.Repeat("a", 56)} {
		prefix, err := Prefix(typed, Random)
		require.NoError(t, err)
		_, err = Alias(prefix + "/" + Random.draw(1)[0])
		assert.NoError(t, err)
	}
	for _, typed := range []string{"", "shop/", "a/b/c/d", "api", "a b", "..", strings.Repeat("a", 42)} {
		_, err := Prefix(typed, Secret)
		require.Error(t, err, typed)
		assert.Equal(t, "prefix", fault.All(err)[0].Field)
	}
}
