package config

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
)

const loopbackNetworks = "127.0.0.0/8 ::1/128"

// namedProxies are the names that stand for networks. Each includes loopback, where a tunnel or a
// further proxy on this machine connects from.
var namedProxies = map[string]string{
	"loopback": loopbackNetworks,
	"private":  loopbackNetworks + " 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 169.254.0.0/16 fc00::/7 fe80::/10",
	// Cloudflare publishes these at https://www.cloudflare.com/ips/.
	"cloudflare": loopbackNetworks + `
		103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14 108.162.192.0/18 131.0.72.0/22 141.101.64.0/18
		162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 188.114.96.0/20 190.93.240.0/20 197.234.240.0/22 198.41.128.0/17
		2400:cb00::/32 2405:8100::/32 2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29 2c0f:f248::/32`,
}

// proxies reads a list of CIDRs, addresses and names.
func proxies(text string) ([]netip.Prefix, error) {
	var all []netip.Prefix
	items := list(text)
	for _, item := range items {
		switch name := strings.ToLower(item); {
		case name == "none" && len(items) > 1:
			return nil, errors.New("none cannot be combined with other entries")
		case name == "none":
		case namedProxies[name] != "":
			for network := range strings.FieldsSeq(namedProxies[name]) {
				all = append(all, netip.MustParsePrefix(network))
			}
		default:
			network, err := netip.ParsePrefix(item)
			if addr, notAddr := netip.ParseAddr(item); notAddr == nil {
				network, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
			}
			if err != nil {
				return nil, fmt.Errorf("%q is neither a CIDR, such as 10.0.0.0/8, nor an address, nor one of loopback, private, cloudflare and none", item)
			}
			all = append(all, network.Masked())
		}
	}
	return all, nil
}
