package click_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/visitor"
)

func newIDs(t testing.TB) *click.IDs {
	geo, err := visitor.OpenGeo("")
	require.NoError(t, err)
	return click.NewIDs([32]byte{1}, click.NewEnricher(visitor.NewAgents(), geo))
}

var trackedVisit = click.Visit{
	Time: time.UnixMilli(1718020800123), Link: "go.example sale", Code: "sale", Workspace: "acme", Client: netip.MustParseAddr("81.2.69.142"),
	UserAgent: "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0", Referer: "https://t.co/abc", Variant: "b",
	Destination: "https://example.com/?utm_source=x#utm_term=no",
}

func TestAClickIDCarriesItsClicksDimensions(t *testing.T) {
	t.Parallel()
	ids := newIDs(t)
	got, ok := ids.Read(ids.ForVisit(&trackedVisit, true))
	require.True(t, ok)
	assert.Equal(t, click.Click{At: 1718020800123, Visitor: got.Visitor, Link: "go.example sale", Traits: click.Traits{
		click.Referrer: "t.co", click.Device: "desktop", click.Browser: "Firefox", click.OS: "Linux", click.Country: "GB", click.Variant: "b",
		click.Site: "X", click.Channel: "social", click.Domain: "go.example", click.UTMSource: "x",
	}}, got)
	prefetch, _ := ids.Read(ids.ForVisit(&trackedVisit, false))
	assert.True(t, prefetch.Bot)
	assert.NotEqual(t, got.Visitor, prefetch.Visitor)
}

func TestAVisitorsUTMValueBecomesALineOfText(t *testing.T) {
	t.Parallel()
	ids := newIDs(t)
	for query, want := range map[string]string{
		"utm_term=+a%20b+": "a b", "utm_term=&utm_term=b&utm_term=c": "b", "utm_term=a%0D%0Ab%00": "a  b", "utm_term=100%": "100%", "utm_term=%FF": "\uFFFD",
		"utm_term=(NONE)": "", "utm_term=(other)": "other", "xutm_term=a": "", "utm_term=a" + strings.Repeat("봄", 100): "a" + strings.Repeat("봄", 84),
	} {
		v := trackedVisit
		v.Query = query
		got, _ := ids.Read(ids.ForVisit(&v, true))
		assert.Equal(t, want, got.Traits[click.UTMTerm], query)
	}
}

func FuzzAnyVisitGetsAnIDThatReadsBackOnlyUnchanged(f *testing.F) {
	f.Add("utm_source=a&qr=1", "https://example.org/", uint(7))
	ids := newIDs(f)
	f.Fuzz(func(t *testing.T, query, referer string, changed uint) {
		v := trackedVisit
		v.Query, v.Referer = query, referer
		id := []byte(ids.ForVisit(&v, true))
		got, ok := ids.Read(string(id))
		require.True(t, ok)
		for _, value := range got.Traits {
			require.True(t, utf8.ValidString(value) && len(value) <= 255 && value != click.Other, value)
		}
		id[changed%uint(len(id))] ^= 1
		_, ok = ids.Read(string(id))
		require.False(t, ok)
	})
}
