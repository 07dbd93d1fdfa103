package provider

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAURLIsCanonicalisedAsGoogleListsIt(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"http://a.example/%25%32%35":               "a.example/%25",
		"http://a.example/%2525252525":             "a.example/%25",
		"http://a.example/%%%25%32%35x%%":          "a.example/%25%25%25x%25%25",
		"http://user:pw@A.Example..:8080/%41#part": "a.example/A",
		"http://good.example%2F@bad.example/":      "bad.example/",
		"http://a.example//x/./y/%252e%252e//z/":   "a.example/x/z/",
		"http://a.example/q?":                      "a.example/q?",
		"http://a.example/q?x=//../%27 '":          "a.example/q?x=//../'%20'",
		"http://a.example/%c3%a9%23":               "a.example/%C3%A9%23",
		"http://bücher.example":                    "xn--bcher-kva.example/",
		"http://0xc0000201/":                       "192.0.2.1/",
		"http://[::ffff:192.0.2.1]/":               "192.0.2.1/",
		"http://[64:ff9b::192.0.2.1]/":             "192.0.2.1/",
		"http://[2001:0db8:0000::1]/":              "[2001:db8::1]/",
	} {
		assert.Contains(t, expressions(url), want, url)
	}
}

func TestExpressionsPairHostSuffixesWithPathPrefixes(t *testing.T) {
	t.Parallel()
	assert.ElementsMatch(t, []string{
		"x.example.co.uk/1/2.html?p=1", "x.example.co.uk/1/2.html", "x.example.co.uk/1/", "x.example.co.uk/",
		"example.co.uk/1/2.html?p=1", "example.co.uk/1/2.html", "example.co.uk/1/", "example.co.uk/",
	}, expressions("https://x.example.co.uk/1/2.html?p=1"))
	assert.ElementsMatch(t, []string{"a.b.c.d.e.f.example/", "c.d.e.f.example/", "d.e.f.example/", "e.f.example/", "f.example/"},
		expressions("https://a.b.c.d.e.f.example"))
	assert.Len(t, expressions("https://a.b.c.d.e.f.example/1/2/3/4/5/6?q"), 30)
	assert.Empty(t, expressions("mailto:owner@example.com"))
}
