package destination

import (
	"net/url"
	"path"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hopline/internal/dev/testenv/property"
)

var escapingPaths = []string{
	"/..", "/../x", "/a/../../x", "/%2e%2E/x", "/.%2e", "/..%2fx", "/a%2f..%2f..%2fx", `/..\x`, "/..%5cx", "/..;/x", "/..%3bv=1/x", "/%252e%252e/x",
	"/..%00/x", "/.%09./x", "/..%20/x", "/%c0%ae%c0%ae/x", "/%EF%BC%8E%EF%BC%8E/x", "/%252525252e%252525252e", "//other.example", `/\other.example`,
	"/%2fother.example", "/.//other.example", "@other.example", ".other.example", "/%E2%80%A5/x", "/a／．．／．．", "/％２ｅ．",
}

func TestAPathThatCouldLeaveTheFolderIsNotForwarded(t *testing.T) {
	t.Parallel()
	for _, rest := range append(escapingPaths, "/"+strings.Repeat("a", MaxBytes)) {
		assert.False(t, CanForward(rest), rest)
	}
}

func TestReadingAPathLenientlyDoesNotBlowItUp(t *testing.T) {
	t.Parallel()
	long := "/\xff" + strings.Repeat("\ufdfa", 100)
	read, settled := lenientPath(long)
	assert.True(t, settled)
	assert.Equal(t, long, read)
}

func TestAPathGoesBeforeTheQueryAndTheFragment(t *testing.T) {
	t.Parallel()
	for location, want := range map[string]string{
		"https://example.com":          "https://example.com/@a",
		"https://example.com?x=/#/y":   "https://example.com/@a?x=/#/y",
		"https://example.com/m/#top?x": "https://example.com/m/@a#top?x",
		"shop://item":                  "shop://item/@a",
		"shop://":                      "shop://",
		"tel:123":                      "tel:123",
		"mailto://a@example.com":       "mailto://a@example.com",
	} {
		assert.Equal(t, want, AddPath(location, "/@a"))
	}
	assert.Equal(t, "https://example.com/a%5C%23%20%C3%A9%2f", AddPath("https://example.com/", `/a\# é%2f`))
}

// requireInside holds the result against a browser's parser, and a server that decodes before it resolves dots.
func requireInside(t require.TestingT, rest string) {
	if !CanForward(rest) {
		return
	}
	for _, folder := range []string{"", "/", "/in/side"} {
		sent, err := whatwg.Parse(AddPath("https://example.com"+folder+"?q=1#f", rest))
		require.NoError(t, err)
		require.Equal(t, []string{"example.com", "", "?q=1", "#f"}, []string{sent.Host(), sent.Username(), sent.Search(), sent.Hash()})
		served, inside := sent.Pathname(), strings.TrimSuffix(folder, "/")+"/"
		for range 3 {
			require.True(t, strings.HasPrefix(path.Clean(strings.ReplaceAll(served, `\`, "/"))+"/", inside), served)
			require.False(t, strings.HasPrefix(served, "//"), served)
			if decoded, err := url.PathUnescape(served); err == nil {
				served = decoded
			}
		}
	}
}

func TestAForwardedPathStaysInsideTheFolder(t *testing.T) {
	t.Parallel()
	pieces := []string{"/", "/", ".", "..", "%2e", "%2F", "%25", "2e", "%", `\`, "%5c", ";", "@", "#", "?", "\t", " ", "a", "é"}
	property.Check(t, func(t *rapid.T) {
		requireInside(t, "/"+strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), ""))
	})
}

func FuzzAForwardedPathStaysInsideTheFolder(f *testing.F) {
	for _, seed := range append(escapingPaths, "/a/b", "/a%2Fb//c.") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) { requireInside(t, rest) })
}

func TestNoSettingAllowsASchemeThatRunsCode(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"javascript", "JavaScript:", "data", "file://", "vbscript", "blob", "about", "view-source", "intent", "https", "a b", "a:b"} {
		_, err := FurtherScheme(scheme)
		assert.Error(t, err, scheme)
	}
	scheme, err := FurtherScheme("FTP://")
	require.NoError(t, err)
	assert.Equal(t, "ftp", scheme)
}
