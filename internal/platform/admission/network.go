package admission

import "net/netip"

// ClientNetwork returns the addresses that one customer of an ISP controls, as one address: an IPv4
// address itself, or the first of an IPv6 address's /64. Every limit by address is counted by it.
func ClientNetwork(addr netip.Addr) netip.Addr {
	if addr = addr.Unmap(); addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	return addr
}
