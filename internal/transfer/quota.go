package transfer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/netip"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/access"
	"hopline/internal/database"
)

// standIn returns the address that a run counts against, or "" if the caller's quota is not by address.
// The real one is never stored. This is one of 65,536 in a reserved range, so it names nobody, and
// still all the accounts at one address share it.
func standIn(caller access.Caller) string {
	if !caller.Quota.ByAddress {
		return ""
	}
	address := caller.Address.As16()
	if caller.Address.Unmap().Is6() {
		clear(address[8:]) // One subscriber has a whole /64.
	}
	sum := sha256.Sum256(address[:])
	return netip.AddrFrom4([4]byte{240, 0, sum[0], sum[1]}).String()
}

// payer returns the caller in whose name, and against whose quotas, a run creates links.
func (t *Transfers) payer(ctx context.Context, s *stored) (access.Caller, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var started struct {
		StandIn string `bson:"standIn"`
	}
	caller := s.caller()
	err := t.imports.FindOne(ctx, bson.M{"_id": s.ID}, options.FindOne().SetProjection(database.Keys("standIn"))).Decode(&started)
	if err == nil && started.StandIn != "" {
		caller.Quota.ByAddress = true
		caller.Address, err = netip.ParseAddr(started.StandIn)
	}
	if err != nil {
		return caller, fmt.Errorf("read whose quota an import uses: %w", err)
	}
	return caller, nil
}
