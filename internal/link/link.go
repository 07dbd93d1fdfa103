// Package link creates, edits, lists and deletes links, and authorises every such call.
//
// A code leads to one link for ever: the insert of its key decides who gets it, and a link that
// is erased from the trash leaves a tombstone. Refusals are [fault.Error] values that name the API's field, joined
// when there are several, and a refused call stores nothing. With MongoDB down, a caller's
// call fails within 5 seconds, with an error that [mongodb.Unreachable] recognises.
// With Redis down, everything works, and each process counts quotas by itself.
package link

import (
	"encoding/json"
	"time"

	"hopline/internal/auth"
)

// Status says what a visit to a link meets. But for [Deleted], the values are part of the public API.
type Status string

// The statuses. When several hold, the first of these wins.
const (
	Deleted Status = "DELETED"
	Blocked Status = "BLOCKED"
	// DomainRemoved is known to a [Link], and not to its [Target].
	DomainRemoved Status = "DOMAIN_REMOVED"
	Disabled      Status = "DISABLED"
	Expired       Status = "EXPIRED"
	UsedUp        Status = "USED_UP"
	Scheduled     Status = "SCHEDULED"
	Active        Status = "ACTIVE"
)

// Target is as much of a link as a redirect needs.
type Target struct {
	ID        ID
	Workspace auth.WorkspaceID
	// URL is ready for the Location header. A deleted link has none.
	URL string
	// Redirect is the HTTP status: 301, 302, 307 or 308.
	Redirect int
	// StartsAt and ExpiresAt are zero when the link has none.
	StartsAt, ExpiresAt time.Time
	// Capped means that only a visit that [Store.Spend] admits may see the URL.
	Capped                             bool
	UsedUp, Disabled, Blocked, Deleted bool
	// Block is the one of a blocked link's blocks that will hold longest. It may have lapsed: ask Status.
	Block *Block
	// Caution asks that visitors be warned before they go on.
	Caution bool
	// FallbackURL is where visitors go when [Target.FallsBack] says so. Broken means that URL is dead.
	FallbackURL                string
	FallbackWhenBroken, Broken bool
	// Campaign is nil for a plain link.
	Campaign *Campaign
	// Revision starts at 1 and rises with every change.
	Revision int64
}

// Status returns the link's status at that time.
func (t Target) Status(now time.Time) Status {
	switch {
	case t.Deleted:
		return Deleted
	case t.Blocked && (t.Block == nil || !t.Block.lapsed(now)):
		return Blocked
	case t.Disabled:
		return Disabled
	case !t.ExpiresAt.IsZero() && !now.Before(t.ExpiresAt):
		return Expired
	case t.UsedUp:
		return UsedUp
	case now.Before(t.StartsAt):
		return Scheduled
	default:
		return Active
	}
}

// FallsBack reports whether a visit that meets this status is sent to FallbackURL.
func (t Target) FallsBack(status Status) bool {
	switch status {
	case Disabled, Expired, UsedUp:
		return t.FallbackURL != ""
	case Active:
		return t.Broken && t.FallbackWhenBroken && t.FallbackURL != ""
	default:
		return false
	}
}

// Link is a link as its owner sees it. A field that is not set has its zero value.
type Link struct {
	Target
	// Code is the current code, and Codes every one that leads here, Code first.
	Code  string
	Codes []string
	// Domain is the host of ShortURL.
	Domain, ShortURL     string
	Title                string
	Tags                 []string
	ExternalID           string
	Metadata             json.RawMessage
	MaxClicks            int
	CreatedAt, UpdatedAt time.Time
	// Blocks has every ground on which the link is blocked. One that has lapsed stays for a few seconds.
	Blocks []Block
	// Mark is when the destinations were set.
	Mark Mark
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

	routed bool
}

// Routed is [Target.Routed], and is also right for a link that was read without its routing plan.
func (l *Link) Routed() bool { return l.routed || l.Target.Routed() }

// Status returns the link's status at that time.
func (l *Link) Status(now time.Time) Status {
	status := l.Target.Status(now)
	if l.DomainRemoved && status != Deleted && status != Blocked {
		return DomainRemoved
	}
	return status
}
