package destination

import "context"

// Blocklists is what links and domains need to know of the block lists. Only Sync and Settle call a store.
type Blocklists interface {
	// Check returns the closest entry of each list that blocks the destination.
	Check(to Destination) []Listing
	// Allows reports whether the destination is on the admin's allow list.
	Allows(to Destination) bool
	// Version is equal on processes that hold the same lists, and changes when any list does.
	Version() string
	// Sync brings this process's copy of the lists up to date.
	Sync(ctx context.Context) error
	// Settle calls apply with the list changes whose links have not yet been checked again.
	Settle(ctx context.Context, apply func(context.Context, []ListChange) error) error
}

// Listing is one reason that a destination is blocked.
type Listing struct {
	// Entry is the host, a domain above it, or the exact URL without its scheme.
	Entry string
	// Source is "admin", a file's base name or a feed's host.
	Source string
}

// ListChange says that a list gained or lost an entry, so the links at Host must be checked again.
type ListChange struct {
	Host string `bson:"h"`
	// Subdomains is false when the entry was one exact URL.
	Subdomains bool `bson:"s,omitempty"`
}
