package visitor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var referrers = map[string]string{
	"":                                    Direct,
	"https://WWW.Example.org/a?b=c":       "example.org",
	"HTTP://a:b@www.example.org.:8080#x":  "example.org",
	"https://news.example.org?q=%E5%9":    "news.example.org",
	"https://example.org/\xe5\x95":        "example.org",
	"https://www.Bücher.example/":         "xn--bcher-kva.example",
	"https://www.example/":                "www.example",
	"android-app://com.example.mail/":     "com.example.mail",
	"android-app://www.example.my_app":    "www.example.my_app",
	"http://192.0.2.1:8080/":              "192.0.2.1",
	"http://[2001:db8::1]:8080/":          "2001:db8::1",
	"not a url":                           "",
	"example.org/?to=https://example.net": "",
	"about:blank":                         "",
	"file:///notes.html":                  "",
	"(direct)":                            "",
	"https://(other)/":                    "",
	"https://（unknown）/":                  "",
	"https://\xff.example/":               "",
	"https://$a..example/":                "",

	"https://example.org/" + strings.Repeat("a", 3000): "example.org",
	"https://" + strings.Repeat("a.", 127) + "example": "",
}

func TestAReferrerIsItsHost(t *testing.T) {
	t.Parallel()
	for header, want := range referrers {
		assert.Equal(t, want, Referrer(header), "%q", header)
	}
}

func FuzzAReferrerIsShortAndNeverALabel(f *testing.F) {
	for header := range referrers {
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		if strings.TrimSpace(header) != "" {
			require.Regexp(t, `^[a-z0-9_.:-]{0,253}$`, Referrer(header))
		}
	})
}
