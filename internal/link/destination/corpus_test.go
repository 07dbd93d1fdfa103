package destination_test

import (
	"encoding/json"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/link/destination"
)

func realLinks(tb testing.TB) []string {
	tb.Helper()
	data, err := os.ReadFile(testenv.SharedData(tb, "urls/real-links.txt"))
	require.NoError(tb, err)
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

func TestRealLinksArriveIntact(t *testing.T) {
	t.Parallel()
	links := realLinks(t)
	refusedByCause := map[string][]string{}
	repaired := 0
	for _, link := range links {
		got, refusal := destination.Parse(link)
		if refusal != nil {
			refusedByCause[refusal.Message] = append(refusedByCause[refusal.Message], link)
			continue
		}
		var want strings.Builder
		for _, r := range link {
			if r == ' ' || r > '~' {
				want.WriteString(url.PathEscape(string(r)))
			} else {
				want.WriteRune(r)
			}
		}
		assert.Equal(t, want.String(), got.URL)
		if got.URL != link {
			repaired++
		}
	}
	assert.Empty(t, refusedByCause)
	t.Logf("%d links, %d repaired", len(links), repaired)
}

// browserCase is one entry of the web-platform-tests URL data.
type browserCase struct {
	Input    string `json:"input"`
	Failure  bool   `json:"failure"`
	Hostname string `json:"hostname"`
	Port     string `json:"port"`
	Pathname string `json:"pathname"`
}

func TestAcceptedAddressesLeadWhereABrowserGoes(t *testing.T) {
	t.Parallel()
	var entries []json.RawMessage
	readJSON(t, testenv.SharedData(t, "urls/urltestdata.json"), &entries)
	accepted := 0
	for _, entry := range entries {
		if entry[0] == '"' {
			continue // A comment.
		}
		var c browserCase
		require.NoError(t, json.Unmarshal(entry, &c))
		got, refusal := destination.Parse(c.Input)
		if refusal != nil {
			continue
		}
		// A browser takes a bare host for a relative path, so its verdict is on another address.
		if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(c.Input)), "http") {
			assert.Equal(t, "https://"+strings.TrimSpace(c.Input), got.URL)
			t.Logf("taken as a bare host: %q", c.Input)
			continue
		}
		accepted++
		require.False(t, c.Failure, "a browser refuses %q", c.Input)
		assert.Equal(t, strings.Trim(c.Hostname, "[]."), got.Host, "%q", c.Input)
		assert.Equal(t, c.Port, got.Port, "%q", c.Input)
		// A browser keeps the Unicode white space at the end, which the rule drops.
		if strings.TrimSpace(c.Input) == strings.Trim(c.Input, " \t\r\n") {
			assert.Equal(t, c.Pathname, got.Path, "%q", c.Input)
		}
	}
	assert.Greater(t, accepted, 100)
	t.Logf("%d addresses accepted", accepted)
}

func BenchmarkParseRealLinks(b *testing.B) {
	links := realLinks(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, refusal := destination.Parse(links[i%len(links)]); refusal != nil {
			b.Fatal(refusal)
		}
	}
}
