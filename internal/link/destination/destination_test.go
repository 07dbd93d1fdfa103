package destination_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
)

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, into))
}

func accept(t *testing.T, raw string) destination.Destination {
	t.Helper()
	got, refusal := destination.Parse(raw)
	require.Nil(t, refusal, "%q", raw)
	return got
}

func refuse(t *testing.T, raw string, code fault.Code) string {
	t.Helper()
	got, refusal := destination.Parse(raw)
	require.NotNil(t, refusal, "%q became %q", raw, got.URL)
	assert.Equal(t, code, refusal.Code, "%q", raw)
	assert.Empty(t, refusal.Field)
	return refusal.Message
}

func TestTheRuleHolds(t *testing.T) {
	t.Parallel()
	var cases struct {
		Unchanged []string    `json:"unchanged"`
		Repaired  [][2]string `json:"repaired"`
		Refused   []string    `json:"refused"`
	}
	readJSON(t, "testdata/destinations.json", &cases)
	require.NotEmpty(t, cases.Unchanged)
	for _, raw := range cases.Unchanged {
		assert.Equal(t, raw, accept(t, raw).URL)
	}
	for _, pair := range cases.Repaired {
		assert.Equal(t, pair[1], accept(t, pair[0]).URL)
	}
	for _, raw := range cases.Refused {
		refuse(t, raw, fault.InvalidURL)
	}
}

var pasted = []struct{ raw, url, host, port, path string }{
	{"example.com:8080/x", "https://example.com:8080/x", "example.com", "8080", "/x"},
	{"localhost:3000", "https://localhost:3000", "localhost", "3000", "/"},
	{"192.0.2.1:81", "https://192.0.2.1:81", "192.0.2.1", "81", "/"},
	{"[2001:DB8:0::1]/x", "https://[2001:DB8:0::1]/x", "2001:db8::1", "", "/x"},
	{"example.com?to=http://a@b", "https://example.com?to=http://a@b", "example.com", "", "/"},
	{"Bücher.example:8443", "https://xn--bcher-kva.example:8443", "xn--bcher-kva.example", "8443", "/"},
	{"HTTP://Example.com", "HTTP://Example.com", "example.com", "", "/"},
	{"http://intranet/wiki", "http://intranet/wiki", "intranet", "", "/wiki"},
	{"http://my_site.example:080", "http://my_site.example:080", "my_site.example", "", "/"},
	{"https://example.com:80", "https://example.com:80", "example.com", "80", "/"},
	{"https://example.com.:443/", "https://example.com.:443/", "example.com", "", "/"},
	{"https://ex%61mple.com:/", "https://ex%61mple.com:/", "example.com", "", "/"},
	{"http://0xC0.0.513/", "http://0xC0.0.513/", "192.0.2.1", "", "/"},
	{"https://ｅxample。com。/", "https://example.com./", "example.com", "", "/"},
	{"https://faß.example", "https://xn--fa-hia.example", "xn--fa-hia.example", "", "/"},
	{"\ufeff\u00a0https://example.com/x\u200b\u3000\r\n", "https://example.com/x", "example.com", "", "/x"},
	{"https://example.com/a\u00a0b%20#c d", "https://example.com/a%C2%A0b%20#c%20d", "example.com", "", "/a%C2%A0b%20"},
	{`https://example.com/a\%2E./{b}/.?/..`, `https://example.com/a\%2E./{b}/.?/..`, "example.com", "", "/%7Bb%7D/"},
}

func TestWhatPeoplePasteIsReadAsABrowserWould(t *testing.T) {
	t.Parallel()
	for _, c := range pasted {
		assert.Equal(t, destination.Destination{URL: c.url, Host: c.host, Port: c.port, Path: c.path}, accept(t, c.raw))
	}
}

var refusalsByCause = map[string][]string{
	"is empty":           {"", " \u2003\n"},
	"UTF-8":              {"https://example.com/caf\xe9"},
	"control character":  {"https://exam\tple.com", "https://example.com/\x00", "https://example.com/a\u0085b"},
	"only web addresses": {"mailto:a@b.c", "tel:5551234", "javascript:1", "com.example.app://x", `C:\file.txt`},
	"email address":      {"a@b.com"},
	"not a web address":  {"hello", "hello.", "3.14", "2026", "../a.html", `"example.com"`, "https//example.com", "see example.com"},
	"Put https: in":      {"//example.com"},
	"two slashes after":  {"http:/example.com", "https:example.com", `https:\\example.com`, "http:80"},
	"no host":            {"https:///example.com", "https://?q", "https://:80", "/page"},
	"twice":              {"https://https://example.com"},
	"backslash":          {`https://\example.com`, `https://example.com\@example.org`, `example.com\x`},
	"user name":          {"https://@example.com", "https://a:b@example.com"},
	"port":               {"https://example.com:65536", "https://example.com:+80", "https://example.com:８０"},
	"a space":            {"https://exa mple.com"},
	"no host name has":   {"https://*.example.com", "https://example.com,https://example.org"},
	"two in a row":       {"https://example.com../", "https://.example.com"},
	"IPv6":               {"http://[[::1]]/", "http://[fe80::1%25eth0]/", "http://[192.0.2.1]/"},
	"browsers accept":    {"http://256.0.0.1", "http://192.0.2.%2B1", "http://192.0.-0.1", "https://example.com／.example.org", "https://\u00ad/"},
	"longer than 253":    {"https://" + strings.Repeat("a.", 127) + "com", "https://" + strings.Repeat("é", 600)},
}

func TestARefusalNamesItsCause(t *testing.T) {
	t.Parallel()
	for cause, inputs := range refusalsByCause {
		for _, raw := range inputs {
			assert.Contains(t, refuse(t, raw, fault.InvalidURL), cause, "%q", raw)
		}
	}
}

func TestTheLimitHoldsBeforeAndAfterRepair(t *testing.T) {
	t.Parallel()
	const site = "https://example.com/"
	longest := site + strings.Repeat("a", destination.MaxBytes-len(site))
	assert.Equal(t, longest, accept(t, " "+longest+"\n").URL)
	assert.Contains(t, refuse(t, longest+"a", fault.LimitExceeded), "8193")
	assert.Contains(t, refuse(t, site+strings.Repeat("é", 2000), fault.LimitExceeded), "once encoded")
}

func TestHostIsCanonical(t *testing.T) {
	t.Parallel()
	for raw, want := range map[string]string{
		"\tExample.COM.\n": "example.com", "BÜCHER.example": "xn--bcher-kva.example", "zip": "zip",
		"2001:DB8:0::1": "2001:db8::1", "[2001:db8::1]": "2001:db8::1", "0xC0.0.2.1": "192.0.2.1",
	} {
		got, err := destination.Host(raw)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, raw := range []string{"", ".", "[", "example.com/x", "example.com:80", "https://example.com", "a@example.com", "a b", "\xff.com"} {
		_, err := destination.Host(raw)
		assert.Error(t, err, "%q", raw)
	}
}

func FuzzParseIsIdempotentAndAgreesWithABrowser(f *testing.F) {
	for _, c := range pasted {
		f.Add(c.raw)
	}
	for _, inputs := range refusalsByCause {
		for _, raw := range inputs {
			f.Add(raw)
		}
	}
	f.Fuzz(func(t *testing.T, raw string) {
		first, refusal := destination.Parse(raw)
		if refusal != nil {
			require.NotEmpty(t, refusal.Message)
			return
		}
		require.Equal(t, first, accept(t, first.URL))
		require.False(t, strings.ContainsFunc(first.URL, func(r rune) bool { return r <= ' ' || r > '~' }))

		followed, err := whatwg.ParseRef("https://short.example/code", first.URL)
		require.NoError(t, err)
		require.Equal(t, strings.Trim(followed.Hostname(), "[]."), first.Host)
		require.Equal(t, followed.Port(), first.Port)
	})
}
