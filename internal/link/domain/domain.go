// Package domain keeps the branded domains: who has claimed a host, who has verified it, and what
// the host serves besides its links.
//
// Any number of workspaces may claim a host, and at most one has it verified, so a claim locks
// nobody out. A host that was ever verified never serves the default domain's links again.
//
// Every server has the hosts in memory, and sees a change within a second. While MongoDB is down it
// keeps those it knew. A server that has never reached MongoDB serves only the base URL's host.
package domain

import (
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/link/destination"
	"hopline/internal/platform/mongodb"
)

// ID names one workspace's claim to one host.
type ID string

// DefaultID names the default domain, whose settings are the installation admin's.
const DefaultID ID = "default"

// State says how far a claim has come.
type State string

// The states, by their stored names.
const (
	Pending  State = "PENDING"
	Verified State = "VERIFIED"
	// removed is a tombstone, which no caller sees.
	removed State = "REMOVED"
)

// Domain is a workspace's claim to a host.
type Domain struct {
	Settings `bson:"settings"`

	ID        ID               `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	// Host is in lower-case punycode.
	Host  string `bson:"host"`
	State State  `bson:"state"`
	// RecordValue is the text of the TXT record that proves the claim.
	RecordValue string `bson:"recordValue"`
	// Problem says why the last check failed, and what to do.
	Problem    string     `bson:"problem,omitempty"`
	CheckedAt  *time.Time `bson:"checkedAt,omitempty"`
	VerifiedAt *time.Time `bson:"verifiedAt,omitempty"`
	CreatedAt  time.Time  `bson:"createdAt"`
}

// RecordName is where the TXT record belongs. It is below the host, which may be a CNAME.
func (d *Domain) RecordName() string { return recordPrefix + d.Host }

// Options are an installation's settings for domains. Only BaseURL is required.
type Options struct {
	// BaseURL is the default domain, perhaps with a path.
	BaseURL string
	// Resolver is the host:port of the DNS server to ask. Empty means the system's.
	Resolver string
	// Lists are the blocklists that root and not-found redirects must pass.
	Lists destination.Blocklists
	// HTTPSOnly refuses new http:// redirects.
	HTTPSOnly bool
}

// Store keeps the domains. It is safe for concurrent use.
type Store struct {
	domains, versions *mongo.Collection

	base      destination.Destination
	resolver  *net.Resolver
	lists     destination.Blocklists
	httpsOnly bool
	audit     *audit.Log
	logger    *slog.Logger
	now       func() time.Time
	table     table
}

// NewStore fails only for bad options. It does not need MongoDB to be up.
func NewStore(db *mongo.Database, log *audit.Log, logger *slog.Logger, now func() time.Time, opts Options) (*Store, error) {
	base, problem := destination.Parse(opts.BaseURL)
	if problem != nil {
		return nil, fmt.Errorf("read the base URL: %w", problem)
	}
	base.Path = strings.TrimRight(base.Path, "/")
	return &Store{
		domains:   db.Collection(domainsName),
		versions:  db.Collection(versionsName),
		base:      base,
		resolver:  newResolver(opts.Resolver),
		lists:     opts.Lists,
		httpsOnly: opts.HTTPSOnly,
		audit:     log,
		logger:    logger,
		now:       func() time.Time { return mongodb.Storable(now()) },
	}, nil
}
