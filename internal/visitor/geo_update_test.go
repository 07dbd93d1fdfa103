package visitor

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/egress"
)

// oneCity is the smallest database: one node, whose left branch gives the lower half of IPv4 one record.
func oneCity(name string) string {
	text := func(s string) string { return string([]byte{0x40 | byte(len(s))}) + s }
	return "\x00\x00\x11\x00\x00\x01" + string(make([]byte, 16)) +
		"\xe2" + text("city") + text(name) + text("country_code") + text("CH") +
		"\xab\xcd\xefMaxMind.com\xe4" + text("binary_format_major_version") + "\xa1\x02" +
		text("node_count") + "\xc1\x01" + text("record_size") + "\xa1\x18" + text("ip_version") + "\xa1\x04"
}

func zipped(t *testing.T, content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return b.String()
}

func archived(t *testing.T, name, content string) string {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	require.NoError(t, w.WriteHeader(&tar.Header{Name: "City/LICENSE.txt"}))
	require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
	_, err := w.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return zipped(t, b.String())
}

// provider is an updater, with the server that it downloads from.
type provider struct {
	*GeoUpdater
	clock       *testenv.Clock
	body, asked atomic.Value
	requests    atomic.Int64
}

func newProvider(t *testing.T) *provider {
	p := &provider{clock: testenv.NewClock(time.Date(2030, 3, 1, 0, 0, 0, 0, time.UTC))}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.requests.Add(1)
		p.asked.Store(r.URL.Path)
		_, _ = w.Write([]byte(p.body.Load().(string)))
	}))
	t.Cleanup(server.Close)
	geo, err := OpenGeo("")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, geo.Close()) })
	url := server.URL + "/city-{year}-{month}"
	p.GeoUpdater = &GeoUpdater{
		Geo: geo, Path: DownloadPath(t.TempDir(), url), URL: url, Every: 24 * time.Hour,
		Client: egress.New(egress.Options{AllowPrivate: true}), Now: p.clock.Now, Logger: testenv.Logger(t),
	}
	return p
}

func (p *provider) city() string { return p.Geo.Locate(netip.MustParseAddr("10.0.0.0")).City }

func TestADownloadIsUsedAtOnceAndRepeatedWhenDue(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	for city, body := range map[string]string{
		"Bern": oneCity("Bern"), "Basel": zipped(t, oneCity("Basel")), "Chur": archived(t, "City/City.mmdb", oneCity("Chur")),
	} {
		p.body.Store(body)
		p.clock.Advance(p.Every)
		var looking sync.WaitGroup
		looking.Go(func() {
			for range 1000 {
				p.city()
			}
		})
		require.NoError(t, p.update(t.Context()))
		looking.Wait()
		assert.Equal(t, city+", CH", p.city())

		p.seen = nil // As after a restart.
		require.NoError(t, p.update(t.Context()))
	}
	assert.EqualValues(t, 3, p.requests.Load())
	assert.Equal(t, "/city-2030-03", p.asked.Load())
}

func TestABadDownloadChangesNothingAndWaitsAnHour(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	p.body.Store(oneCity("Bern"))
	require.NoError(t, p.update(t.Context()))
	p.clock.Advance(p.Every)

	good := oneCity("Chur")
	wrongSum := []byte(archived(t, "City.mmdb", good))
	wrongSum[len(wrongSum)-6] ^= 1
	for body, want := range map[string]string{
		"<html>Sign in</html>":               "not an .mmdb file",
		good[:40]:                            "cut short",
		string(wrongSum):                     "checksum",
		archived(t, "City.csv", "a,b"):       "find an .mmdb file",
		good[:3] + "\xff\xff\xff" + good[6:]: "damaged",
		strings.Replace(good, "country_code", "network_name", 1): "no address a country",
	} {
		p.body.Store(body)
		p.clock.Advance(time.Hour)
		require.ErrorContains(t, p.update(t.Context()), want)
		require.NoError(t, p.update(t.Context()), "it is not tried again yet")
		assert.Equal(t, "Bern, CH", p.city())
	}
	files, err := os.ReadDir(filepath.Dir(p.Path))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestAFileThatIsReplacedIsReloadedUnlessItIsBad(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	p.URL, p.Path = "", filepath.Join(t.TempDir(), "city.mmdb")
	replace := func(content string) error {
		require.NoError(t, os.WriteFile(p.Path+".new", []byte(content), 0o600))
		require.NoError(t, os.Rename(p.Path+".new", p.Path))
		return p.update(t.Context())
	}
	require.NoError(t, replace(oneCity("Bern")))
	require.Error(t, replace("nonsense"))
	assert.Equal(t, "Bern, CH", p.city())
	require.NoError(t, replace(oneCity("Chur")))
	assert.Equal(t, "Chur, CH", p.city())
}

func TestTheEmbeddedDataWouldPassAsADownload(t *testing.T) {
	t.Parallel()
	require.NoError(t, verify(t.Context(), "data/dbip-country.mmdb"))
}
