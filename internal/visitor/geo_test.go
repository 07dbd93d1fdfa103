package visitor

import (
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func assertPlaces(t *testing.T, path string, want map[string]Place) {
	t.Helper()
	geo, err := OpenGeo(path)
	require.NoError(t, err)
	for addr, place := range want {
		assert.Equal(t, place, geo.Locate(netip.MustParseAddr(addr)), addr)
	}
	assert.Zero(t, geo.Locate(netip.Addr{}))

	require.NoError(t, geo.Close())
	for addr := range want {
		assert.Zero(t, geo.Locate(netip.MustParseAddr(addr)), "after Close")
	}
}

func TestTheEmbeddedDataKnowsCountries(t *testing.T) {
	t.Parallel()
	assertPlaces(t, "", map[string]Place{
		"81.2.69.0": {Country: "GB"}, "::ffff:175.16.199.0": {Country: "CN"}, "2001:218::": {Country: "JP"},
		"127.0.0.0": {}, "10.0.0.0": {}, "192.168.1.0": {}, "::": {},
	})
}

func TestAMaxMindFileKnowsCities(t *testing.T) {
	t.Parallel()
	assertPlaces(t, testenv.SharedData(t, "geoip/GeoLite2-City-Test.mmdb"), map[string]Place{
		"175.16.199.1": {Country: "CN", City: "Changchun, CN"},
		"2001:480::1":  {Country: "US", City: "San Diego, US"},
		"67.43.156.1":  {Country: "BT"},
		"192.0.2.1":    {},
	})
}

func TestAFlatFileKnowsCities(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "flat.mmdb")
	require.NoError(t, os.WriteFile(path, []byte(oneCity("Zürich")), 0o600))
	assertPlaces(t, path, map[string]Place{"10.0.0.0": {Country: "CH", City: "Zürich, CH"}, "192.0.2.0": {}, "2001:db8::": {}})
}

func TestAnUnusableDatabaseIsNamed(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"data/README.md", "data/absent.mmdb", "data"} {
		_, err := OpenGeo(path)
		assert.ErrorContains(t, err, path+", which must be an unpacked .mmdb file")
	}
}
