package link

import (
	"cmp"
	"net/http"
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
	// Code is the link's own spelling of a code that was asked for by an [ID.AnyCase] key, and otherwise empty.
	Code string
	// URL is ready for the Location header. A deleted link has none.
	URL string
	// Redirect is the HTTP status: 301, 302, 307 or 308.
	Redirect int
	// StartsAt and ExpiresAt are zero when the link has none.
	StartsAt, ExpiresAt time.Time
	// Capped means that only a visit that package visit admits may see the URL.
	Capped                             bool
	UsedUp, Disabled, Blocked, Deleted bool
	// Block is the one of a blocked link's blocks that will hold longest. It may have lapsed: ask Status.
	Block *Block
	// Caution asks that visitors be warned before they go on.
	Caution bool
	// FallbackURL is where visitors go when [Target.FallsBack] says so. Broken means that URL is dead.
	FallbackURL                string
	FallbackWhenBroken, Broken bool
	// Extras is nil for a plain link. Copies of a target share it, so it must not be changed.
	Extras *Extras
	// Revision starts at 1 and rises with every change.
	Revision int64
}

// Target returns as much of the link as a redirect needs.
func (l *Link) Target() Target {
	t := Target{
		ID: l.ID, Workspace: l.Workspace, Revision: l.Revision, URL: l.URL, Redirect: cmp.Or(l.Redirect, http.StatusFound),
		StartsAt: l.StartsAt, ExpiresAt: l.ExpiresAt, Capped: l.MaxClicks > 0, UsedUp: l.UsedUp,
		Disabled: l.Disabled, Deleted: l.Deleted, Blocked: len(l.Blocks) > 0, Block: l.lastingBlock(), Caution: l.Caution,
		FallbackURL: l.FallbackURL, FallbackWhenBroken: l.FallbackWhenBroken, Broken: l.Broken,
	}
	if !l.Extras.IsZero() {
		t.Extras = new(l.Extras)
	}
	return t
}

// Status returns the link's status at that time.
func (t Target) Status(now time.Time) Status {
	switch {
	case t.Deleted:
		return Deleted
	case t.Blocked && (t.Block == nil || !t.Block.Lapsed(now)):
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

// Protected reports whether only a visitor who gives the password may see a destination.
func (t Target) Protected() bool { return t.Extras.Protected() }

// Routed reports whether a visit needs [routing.Decide].
func (t Target) Routed() bool { return t.Extras != nil && !t.Extras.Routes.IsZero() }

// ForwardsPath reports whether the link also answers for the paths beneath its codes.
func (t *Target) ForwardsPath() bool { return t.Extras != nil && t.Extras.ForwardPath }

// Card returns the link's social card, which is zero if it has none.
func (t Target) Card() Card {
	if t.Extras == nil {
		return Card{}
	}
	return t.Extras.Card
}
