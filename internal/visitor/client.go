// Package visitor derives facts about a visitor from a request: address, place, network, referrer,
// device, and whether it is a bot.
//
// The visitor area holds this classification and the data that it needs. Counting visits belongs in
// click, and choosing a destination in link/routing.
//
// No input is refused. An unknown value is the empty string, and every result is short, valid
// UTF-8. The package uses no store and logs no address. Only a [GeoUpdater] uses the network.
package visitor

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the networks whose X-Forwarded-For is trusted. The zero value trusts none.
type Proxies struct {
	trusted []netip.Prefix
	// untrusted is nil unless [Proxies.Warning] set it.
	untrusted *untrustedWarning
}

// NewProxies trusts the given networks.
func NewProxies(trusted []netip.Prefix) Proxies {
	plain := slices.Clone(trusted)
	for i, network := range plain {
		if network.Addr().Is4In6() && network.Bits() >= 96 {
			plain[i] = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
		}
	}
	return Proxies{trusted: plain}
}

// Client returns the nearest address in a request's chain that is not a trusted proxy; anything
// further left is that sender's own claim. When the chain ends or turns to garbage first, it returns
// the last proxy. The result is the zero Addr if the connection's peer has no IP address.
func (p Proxies) Client(r *http.Request) netip.Addr {
	client := parseAddress(r.RemoteAddr)
	var lines []string
	if p.trusts(client) {
		lines = r.Header["X-Forwarded-For"]
	}
	if len(lines) == 0 {
		p.untrusted.notice(r, client)
		return client
	}
	for i, line := range slices.Backward(lines) {
		for line != "" {
			comma := strings.LastIndexByte(line, ',')
			entry := strings.TrimSpace(line[comma+1:])
			line = line[:max(comma, 0)]
			if entry == "" {
				continue
			}
			hop := parseAddress(entry)
			if !hop.IsValid() {
				return client
			}
			if client = hop; !p.trusts(client) {
				if line != "" || i > 0 { // This hop has forwarded the request too.
					p.untrusted.notice(r, client)
				}
				return client
			}
		}
	}
	return client
}

func (p Proxies) trusts(addr netip.Addr) bool {
	return slices.ContainsFunc(p.trusted, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// parseAddress reads an address with or without brackets and a port. It picks the parser by the
// text's shape, because a failed attempt allocates.
func parseAddress(text string) netip.Addr {
	bracketed := strings.HasPrefix(text, "[")
	var addr netip.Addr
	switch {
	case bracketed && strings.HasSuffix(text, "]"):
		addr, _ = netip.ParseAddr(text[1 : len(text)-1])
	case bracketed || strings.Count(text, ":") == 1:
		withPort, _ := netip.ParseAddrPort(text)
		addr = withPort.Addr()
	default:
		addr, _ = netip.ParseAddr(text)
	}
	return addr.Unmap().WithZone("")
}

// Network returns the first address of addr's /24, or of its /48 in IPv6: enough to place
// a visitor, and too little to single one out. The zero Addr stays zero.
func Network(addr netip.Addr) netip.Addr {
	addr = addr.Unmap()
	bits := 48
	if addr.Is4() {
		bits = 24
	}
	return netip.PrefixFrom(addr, bits).Masked().Addr()
}
