// Package auth says who is calling and what they may do.
//
// Edges authenticate and pass the [Caller] down. The core authorises, so no two edges can differ.
package auth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"net/netip"
	"slices"
	"time"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

// WorkspaceID names the owner of links and clicks. It holds letters and digits only.
type WorkspaceID string

// UserID names a person's account.
type UserID string

// Scope is one thing that a caller may do.
type Scope string

// The scopes, by their stored names.
const (
	CreateLinks Scope = "links:create"
	ReadLinks   Scope = "links:read"
	ChangeLinks Scope = "links:change"
	ReadStats   Scope = "stats:read"
	// Manage covers the workspace itself: its members, keys, settings and audit log.
	Manage Scope = "workspace:manage"
	// Admin covers the installation. No role or key of a workspace can hold it.
	Admin Scope = "installation:admin"
)

// AllScopes returns every scope that a workspace can grant, which leaves out [Admin].
func AllScopes() []Scope { return []Scope{CreateLinks, ReadLinks, ChangeLinks, ReadStats, Manage} }

// Caller is an identity acting in one workspace. The zero value is nobody.
type Caller struct {
	// ID is stable for one key or user, and empty for nobody. Idempotency keys are private to it.
	ID string
	// Name is the user's e-mail address or the key's name, for the audit log.
	Name string
	// User is empty unless a person has signed in.
	User UserID
	// KeyMaker is the user who made the calling API key. It is empty for the admin key and its keys.
	KeyMaker UserID
	// Session names the user's sign-in, so that it can be ended or spared.
	Session string
	// Workspace is empty for a user who belongs to none. Such a caller has no scope but perhaps [Admin].
	Workspace WorkspaceID
	// Suspended says that the workspace is, which leaves the caller no scope in it.
	Suspended bool
	Scopes    []Scope
	// Anonymous marks a stranger who has solved a challenge, and may make one plain link.
	Anonymous bool
	// Overseer marks an admin among the anonymous links, which have no owner.
	Overseer bool
	// Address is where the request came from, also for nobody. It is for limits, and is never stored.
	Address netip.Addr
	Quota   Quota
}

// Quota is what a caller's account may use, across all its keys and workspaces. A limit of zero is none.
type Quota struct {
	// Account names the counts that the caller adds to. It is empty for an anonymous caller.
	Account string
	// ByAddress holds the caller's address to the same hourly numbers, since a new account costs nothing.
	ByAddress    bool
	LinksPerHour int
	EditsPerHour int
	// FileBytes is the size of the uploaded files that it may keep.
	FileBytes int64
	// Subscriptions is how many it may have open on one server.
	Subscriptions int
}

// BackgroundEdits returns how many of an hour's edits an import or a job may use up. It leaves a fifth
// for the account's own calls.
func (q Quota) BackgroundEdits() int { return q.EditsPerHour - q.EditsPerHour/5 }

// StandIn returns the address that the caller's work in the background counts against, or "" if their quota is
// not by address. The real one is never stored. This is one of 65,536 in a reserved range, so it names nobody, and
// still all the accounts at one address share it.
func (c Caller) StandIn() string {
	if !c.Quota.ByAddress {
		return ""
	}
	address := admission.Subscriber(c.Address).As16()
	sum := sha256.Sum256(address[:])
	return netip.AddrFrom4([4]byte{240, 0, sum[0], sum[1]}).String()
}

// Holder names whose share of a server's memory and time the caller uses: the user's, also for
// their keys. A stranger uses their address's, and the admin key and its keys have one each.
func (c Caller) Holder() string {
	switch person := cmp.Or(c.User, c.KeyMaker); {
	case person != "":
		return "user:" + string(person)
	case c.ID == "" || c.Anonymous:
		return "address:" + admission.Subscriber(c.Address).String()
	default:
		return c.ID
	}
}

// Unknown reports whether the caller is nobody.
func (c Caller) Unknown() bool { return c.ID == "" }

// ErrSuspended refuses an action in a suspended workspace.
var ErrSuspended = fault.New(fault.Forbidden, "This workspace is suspended. Ask the installation's admin.")

var errNobody = fault.New(fault.Unauthenticated, "Sign in, or send an API key as `Authorization: Bearer <key>`.")

// Has reports whether the caller has the scope.
func (c Caller) Has(scope Scope) bool { return c.ID != "" && slices.Contains(c.Scopes, scope) }

// Require returns an UNAUTHENTICATED or FORBIDDEN fault unless the caller has the scope.
func (c Caller) Require(scope Scope) error {
	switch {
	case c.ID == "":
		return errNobody
	case c.Has(scope):
		return nil
	case scope != Admin && c.Suspended:
		return ErrSuspended
	case scope != Admin && c.Workspace == "":
		return fault.New(fault.Forbidden, "This needs the %s scope, and you belong to no workspace. Ask an owner of one for an invitation.", scope)
	default:
		return fault.New(fault.Forbidden, "This needs the %s scope.", scope)
	}
}

// RequireUser returns an UNAUTHENTICATED or FORBIDDEN fault unless a person has signed in.
func (c Caller) RequireUser() error {
	switch {
	case c.ID == "":
		return errNobody
	case c.User == "":
		return fault.New(fault.Forbidden, "This needs a signed-in user. An API key cannot do it.")
	default:
		return nil
	}
}

// Recheck judges work that outlives the request which started it, such as an import. It returns nil
// if the caller with that ID, who started the work at that time, still has the scopes in the
// workspace. It returns [ErrLapsed] or [ErrSuspended] if not, and any other error if it cannot tell.
type Recheck func(ctx context.Context, workspace WorkspaceID, callerID string, started time.Time, scopes ...Scope) error

// ErrLapsed ends work whose starter has lost the rights that it needs.
var ErrLapsed = fault.New(fault.Forbidden, "The user or API key that started this no longer has the right to do it.")

type callerKey struct{}

// With returns a context that carries the caller from an edge's middleware to its handlers.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the caller that [With] stored, or nobody.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
