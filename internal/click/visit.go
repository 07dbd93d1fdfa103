package click

import (
	"crypto/sha256"
	"encoding/binary"
	"net/netip"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/visitor"
)

// headerLimit is how much of a User-Agent or Referer is read.
const headerLimit = 512

// Visit is a request that counts as a click, as the redirect saw it.
type Visit struct {
	Time      time.Time
	Link      link.ID
	Workspace auth.WorkspaceID
	// Code is the code that was visited.
	Code               string
	Client             netip.Addr
	UserAgent, Referer string
	// Brands is the Sec-CH-UA header.
	Brands string
	// Variant is the id of the variant that the visitor was sent to, if any.
	Variant string
	// Query is the short URL's raw query, and Destination the address that the visitor was sent to.
	// Only their UTM values are kept, and whether the query marks a scan.
	Query, Destination string
	// Bare is the result of [visitor.IsBare] for the request.
	Bare bool
}

// A spooled visit is packed like a click. Where a click has the dimensions that the [Enricher]
// works out, the visit has the raw texts that they come from.
const (
	networkColumn = firstTrait + iota
	userAgentColumn
	refererColumn
	brandColumn
	bareColumn // Any text means yes.
)

// knownAtOnce has the dimensions that a spooled visit has already, in their own columns.
const knownAtOnce = EveryDimension &^ (1<<Variant - 1) &^ Derived

// texts returns the visit as it is spooled, but for its network.
func (v *Visit) texts() [columnCount]string {
	texts := [columnCount]string{
		LinkColumn:      string(v.Link),
		WorkspaceColumn: string(v.Workspace),
		userAgentColumn: truncate(v.UserAgent),
		refererColumn:   truncate(v.Referer),
		brandColumn:     visitor.Brand(truncate(v.Brands)),
	}
	texts[Variant.Column()] = v.Variant
	if v.Bare {
		texts[bareColumn] = "y"
	}
	if routing.IsScan(v.Query) {
		texts[Source.Column()] = Scanned
	}
	if v.Code != v.Link.Code() {
		texts[AliasColumn] = v.Code
	}
	utm := utmOf(v)
	copy(texts[UTMSource.Column():], utm[:])
	return texts
}

// visitPacker turns visits into spool records. It keeps only the network and a salted hash of each address.
type visitPacker struct {
	rows    rowWriter
	salts   *salts
	scratch []byte
}

func (p *visitPacker) pack(visits []Visit) []byte {
	var network netip.Addr
	var networkText string
	for i := range visits {
		v := &visits[i]
		if n := visitor.Network(v.Client); n != network {
			network, networkText = n, string(n.AsSlice())
		}
		texts := v.texts()
		texts[networkColumn] = networkText
		p.rows.add(rowNumbers{position: int64(i), at: v.Time.UnixMilli(), visitor: p.visitorOf(v)}, &texts)
	}
	return p.rows.take()
}

func (p *visitPacker) visitorOf(v *Visit) uint64 {
	address := v.Client.As16()
	p.scratch = append(p.scratch[:0], p.salts.at(v.Time)...)
	p.scratch = append(p.scratch, address[:]...)
	p.scratch = append(p.scratch, truncate(v.UserAgent)...)
	sum := sha256.Sum256(p.scratch)
	return binary.LittleEndian.Uint64(sum[:])
}

func truncate(header string) string { return header[:min(len(header), headerLimit)] }
