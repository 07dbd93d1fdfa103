// Package link describes a link: its [Settings], the table of their [Fields], the rules that an [Edit] must meet,
// and the [Target] that a redirect needs. It calls no store.
//
// The area holds all else about links. Package store keeps them in MongoDB. Packages service, search, tag, utm and
// imports act on them for a caller, and authorise each call. Packages visit, screening and totals serve redirects,
// moderation and statistics, and authorise nothing.
package link

import (
	"time"

	"hopline/internal/auth"
)

// Link is a link as its owner sees it. Its Redirect is never zero, and its Tags never nil.
type Link struct {
	ID        ID
	Workspace auth.WorkspaceID
	Settings
	State
	Deleted bool
	// Revision starts at 1 and rises with every change.
	Revision int64
	// Code is the current code, and Codes every one that leads here, Code first.
	Code  string
	Codes []string
	// AnyCase says whether a code works in any letter case, for those codes whose shape suggests otherwise.
	AnyCase map[string]bool
	// Domain is the host of ShortURL.
	Domain, ShortURL     string
	CreatedAt, UpdatedAt time.Time
	// CreatedBy is zero for a link of the first release, which did not record it.
	CreatedBy Actor
	// ScreenedAt is when the destinations were last set and checked against the block lists.
	ScreenedAt Stamp
	// ImportedClicks is the total that the link brought from elsewhere. No statistic includes it.
	ImportedClicks int64
	// Spent counts the clicks that caps have admitted, whatever MaxClicks is now.
	Spent int
	// FetchingTitle means that the worker has still to fetch the page's title.
	FetchingTitle bool
	// SecretCode means that one of its codes is of the style that must not be guessed.
	SecretCode bool
	// DomainRemoved means that its workspace no longer has its domain.
	DomainRemoved bool
	// Routed is [Target.Routed]. It is also right for a link that was read without its rules and variants.
	Routed bool
}

// State is what visits, checks and moderation have done to a link. Its owner cannot set it.
type State struct {
	// Blocks has every reason for which the link is blocked. One that has lapsed stays for a few seconds.
	Blocks []Block `bson:"blocks,omitempty"`
	// Caution asks that visitors be warned before they go on.
	Caution bool `bson:"caution,omitempty"`
	// Broken means that the main destination was found dead.
	Broken bool `bson:"broken,omitempty"`
	// UsedUp means that the link has admitted MaxClicks visits.
	UsedUp bool `bson:"usedUp,omitempty"`
}

// Status returns the link's status at that time.
func (l *Link) Status(now time.Time) Status {
	status := l.Target().Status(now)
	if l.DomainRemoved && status != Deleted && status != Blocked {
		return DomainRemoved
	}
	return status
}

// Restricted reports whether the link has a password, a cap or a secret code, and so is not for everyone to see.
func (l *Link) Restricted() bool { return l.Protected() || l.MaxClicks > 0 || l.SecretCode }

// A Stamp is a time in Unix nanoseconds whose digits below the millisecond are a sequence
// number, so that the links of one bulk call sort in the order of their inputs.
type Stamp int64

// StampAt returns the stamp of a time.
func StampAt(t time.Time) Stamp { return Stamp(t.UnixNano()) }

// Time returns the stamp's time, without its sequence number.
func (s Stamp) Time() time.Time { return time.Unix(0, int64(s)).UTC().Truncate(time.Millisecond) }

// MaxCount is the number at which a count of links stops.
const MaxCount = 10_000

// MaxBulk is the most links that one call creates, changes or reads.
const MaxBulk = 1000

// MaxFilterText is the most bytes that a filter's text may have.
const MaxFilterText = 8192

// Result is what became of one [Input]: a link, or the faults that refused it.
type Result struct {
	// Link is also nil after a change by a caller who may not read links.
	Link *Link
	// Reused means that ReuseExisting found the link.
	Reused bool
	Err    error
}
