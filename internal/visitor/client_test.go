package visitor

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

var sampleProxies = NewProxies([]netip.Prefix{
	netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fe80::/10"), netip.MustParsePrefix("::ffff:172.16.0.0/108"),
})

func forwarded(peer string, lines ...string) *http.Request {
	return &http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": lines}}
}

func TestTheClientIsTheNearestUntrustedAddress(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		request *http.Request
		want    string
	}{
		"behind two proxies": {forwarded("10.0.0.2:1", "198.51.100.9, 203.0.113.7, 10.0.0.3"), "203.0.113.7"},
		"untrusted peer":     {forwarded("198.51.100.1:1", "203.0.113.7"), "198.51.100.1"},
		"no header":          {forwarded("10.0.0.2:1"), "10.0.0.2"},
		"several lines":      {forwarded("10.0.0.2:1", "198.51.100.9", "203.0.113.7,10.0.0.4", "", "10.0.0.3, ,"), "203.0.113.7"},
		"only proxies":       {forwarded("10.0.0.2:1", "10.0.0.4, 10.0.0.3"), "10.0.0.4"},
		"port":               {forwarded("10.0.0.2", "203.0.113.7:4711"), "203.0.113.7"},
		"brackets and port":  {forwarded("10.0.0.2:1", "[2001:db8::7]:4711"), "2001:db8::7"},
		"brackets":           {forwarded("10.0.0.2:1", "[2001:db8::7]"), "2001:db8::7"},
		"peer with a zone":   {forwarded("[fe80::1%eth0]:1", "2001:db8::7"), "2001:db8::7"},
		"mapped addresses":   {forwarded("[::ffff:10.0.0.2]:1", "::ffff:203.0.113.7, ::ffff:10.0.0.3"), "203.0.113.7"},
		"mapped range":       {forwarded("172.16.0.1:1", "203.0.113.7"), "203.0.113.7"},
		"garbage":            {forwarded("10.0.0.2:1", "203.0.113.7, unknown, 10.0.0.3"), "10.0.0.3"},
		"a lone bracket":     {forwarded("10.0.0.2:1", "203.0.113.7, ["), "10.0.0.2"},
	} {
		assert.Equal(t, c.want, sampleProxies.Client(c.request).String(), name)
	}
	assert.Zero(t, sampleProxies.Client(forwarded("@", "203.0.113.7")))
}

// AllocsPerRun cannot run beside other tests.
func TestFindingTheClientAllocatesNothing(t *testing.T) {
	for _, peer := range []string{"198.51.100.1:1", "[2001:db8::1]:1", "10.0.0.2:1"} {
		request := forwarded(peer, "203.0.113.7, 10.0.0.3")
		assert.Zero(t, testing.AllocsPerRun(100, func() { sampleProxies.Client(request) }), peer)
	}
}

func TestNetworkDropsTheHostPart(t *testing.T) {
	t.Parallel()
	for addr, want := range map[string]string{
		"203.0.113.7": "203.0.113.0", "::ffff:203.0.113.7": "203.0.113.0", "2001:db8:1:2:3::4": "2001:db8:1::", "fe80::1%eth0": "fe80::",
	} {
		assert.Equal(t, want, Network(netip.MustParseAddr(addr)).String())
	}
	assert.Zero(t, Network(netip.Addr{}))
}
