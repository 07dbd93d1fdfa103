package visitor

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAddressIsPlacedInItsKindOfNetwork(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]Origin{
		"40.92.0.0": MailSecurity, "40.95.255.255": MailSecurity, "::ffff:40.94.29.10": MailSecurity, "2a01:111:f403:c110::3": MailSecurity,
		"40.96.0.1": Hosting, "2a01:4f8::1": Hosting,
		"104.28.0.1": Ordinary, "165.225.0.1": Ordinary, // Cloudflare's relays and Zscaler carry people.
		"127.0.0.1": Ordinary, "ffff::1": Ordinary,
	} {
		assert.Equal(t, want, OriginOf(netip.MustParseAddr(address)), address)
	}
	assert.Equal(t, Ordinary, OriginOf(netip.Addr{}))
}

func TestTheEmbeddedRangesAreInOrder(t *testing.T) {
	t.Parallel()
	for _, list := range []ranges{hostingRanges(), mailSecurityRanges()} {
		var before netip.Addr
		for _, one := range list {
			require.True(t, before.Less(one.first) && !one.last.Less(one.first), one)
			before = one.last
		}
	}
}

func TestOfficesProbesAreBotsAndFacebooksAppsAreNot(t *testing.T) {
	t.Parallel()
	for userAgent, want := range map[string]Agent{
		"Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Trident/7.0; .NET4.0C; ms-office)": {Bot: true},
		"Microsoft Office/16.0 (Windows NT 10.0; Microsoft Word 16.0.17328; Pro)":               {Bot: true},
		"Mozilla/5.0 (Macintosh; Intel Mac OS X) Word/14.20.0":                                  {Bot: true},
		"[FBAN/Orca-Android;FBAV/480.0.0.30.109;FBPN/com.facebook.orca;FBLC/en_GB;FBSV/14;]":    {Device: mobile, Browser: "Messenger", OS: Android},
		"[FBAN/FBIOS;FBAV/480.0.0.32.109;FBDV/iPhone15,2;FBMD/iPhone;FBSN/iOS;FBSV/17.6;]":      {Device: mobile, Browser: "Facebook", OS: IOS},
		"[FBAN/FB4A;FBAV/480.0.0.32.109;] facebookexternalhit/1.1":                              {Bot: true},
	} {
		assert.Equal(t, want, NewAgents().Parse(userAgent), userAgent)
	}
}
