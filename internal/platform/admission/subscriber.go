package admission

import "net/netip"

// Subscriber returns what one customer of a network has: an IPv4 address, or the /64 around an IPv6 one.
// Every limit by address counts by it.
func Subscriber(addr netip.Addr) netip.Addr {
	if addr = addr.Unmap(); addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	return addr
}
