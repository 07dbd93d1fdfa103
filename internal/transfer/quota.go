package transfer

import (
	"crypto/sha256"
	"net/netip"

	"hopline/internal/access"
)

// standIn returns the address that a run counts against, or "" if the caller's quota is not by address.
// The real one is never stored. This is one of 65,536 in a reserved range, so it names nobody, and
// still all the accounts at one address share it.
func standIn(caller access.Caller) string {
	if !caller.Quota.ByAddress {
		return ""
	}
	address := access.Subscriber(caller.Address).As16()
	sum := sha256.Sum256(address[:])
	return netip.AddrFrom4([4]byte{240, 0, sum[0], sum[1]}).String()
}
