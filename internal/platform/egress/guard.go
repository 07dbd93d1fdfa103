package egress

import (
	"fmt"
	"net/netip"
	"syscall"

	"code.dny.dev/ssrf"
)

type controlFunc = func(network, address string, conn syscall.RawConn) error

// carrierNAT is the range of carrier-grade NAT, which overlay networks such as Tailscale use for
// private addresses.
var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

// guard returns the dialer's hook, which sees each address after DNS and before any packet.
func guard(allowPrivate bool) controlFunc {
	public := ssrf.New(ssrf.WithAnyPort())
	return func(network, address string, conn syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrRefused, err)
		}
		ip := target.Addr().Unmap()
		if allowPrivate && (ip.IsPrivate() || ip.IsLoopback() || carrierNAT.Contains(ip)) {
			return nil
		}
		if public.Safe(network, address, conn) != nil {
			return ErrRefused
		}
		return nil
	}
}
