package destination_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link/destination"
)

func TestADeepLinkMayHaveAnAppsScheme(t *testing.T) {
	t.Parallel()
	for raw, want := range map[string]destination.Destination{
		" shop://item/7?a=%2f\n":   {URL: "shop://item/7?a=%2f"},
		"com.example.shop:/é <b>":  {URL: "com.example.shop:/%C3%A9%20%3Cb%3E"},
		"datashop://":              {URL: "datashop://"},
		"spotify:track:7":          {URL: "spotify:track:7"},
		"HTTPS://example.com/item": {URL: "HTTPS://example.com/item", Host: "example.com", Path: "/item"},
		"example.com:8080/item":    {URL: "https://example.com:8080/item", Host: "example.com", Port: "8080", Path: "/item"},
	} {
		got, refusal := destination.ParseDeepLink(raw)
		require.Nil(t, refusal, raw)
		assert.Equal(t, want, got)
		assert.Equal(t, want.Host != "", destination.IsWeb(got.URL), raw)
	}
}

func TestADeepLinkRunsNoCodeAndReadsNoFile(t *testing.T) {
	t.Parallel()
	for _, raw := range []string{
		"javascript:alert(1)", " JaVaScRiPt://%0aalert(1)", "java\tscript:alert(1)", "\x01javascript:alert(1)",
		"\u200bjavascript:alert(1)", "java script:alert(1)", "%6aavascript:alert(1)", "javascript&colon;alert(1)",
		"ｊavascript:alert(1)", "vbscript:x", "DATA:text/html,hi", "file:///notes.txt", `C:\notes.txt`, "blob:https://example.com/1",
		"view-source:https://example.com", "about:blank", "content://contacts", "chrome-extension://a/b",
		"intent://example.com#Intent;scheme=https;end", "x-safari-https://example.com", "googlechromes://example.com",
		"https:example.com", "https://user@example.com", "//example.com", "shop:", "", "shop://" + strings.Repeat("é", 2000),
	} {
		got, refusal := destination.ParseDeepLink(raw)
		assert.NotNil(t, refusal, "%q became %q", raw, got.URL)
	}
}
