// Package auth defines who is calling ([Caller]) and what they may do ([Scope]).
//
// The auth area holds identity and rights: users and their sessions (user), workspaces with their
// members and API keys (workspace), single sign-on (sso), password hashing (password) and the record
// of changes (audit).
// Reading a credential from an HTTP request belongs in web/middleware.
//
// An API only authenticates a request and passes its Caller down. The method that does the work
// checks the scope, so GraphQL and REST cannot differ.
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
	// RecordConversions is for the server that reports sign-ups and sales, which need read nothing.
	RecordConversions Scope = "conversions:record"
	// Manage covers the workspace itself: its members, keys, settings and audit log.
	Manage Scope = "workspace:manage"
	// Admin covers the installation. No role or key of a workspace can hold it.
	Admin Scope = "installation:admin"
)

// AllScopes returns every scope that a workspace can grant, which leaves out [Admin].
func AllScopes() []Scope {
	return []Scope{CreateLinks, ReadLinks, ChangeLinks, ReadStats, Manage, RecordConversions}
}

// Caller is an identity acting in one workspace. The zero value is an unauthenticated caller.
type Caller struct {
	// ID is stable for one key or user, and empty for an unauthenticated caller. Each ID has its own
	// idempotency keys.
	ID string
	// Name is the user's e-mail address or the key's name, for the audit log.
	Name string
	// User is empty unless a person has signed in.
	User UserID
	// KeyMaker is the user who made the calling API key. It is empty for the admin key and its keys.
	KeyMaker UserID
	// Session is the id of the user's current session.
	Session string
	// Workspace is empty for a user who belongs to none. Such a caller has no scope but perhaps [Admin].
	Workspace WorkspaceID
	// Suspended is true if the workspace is suspended. The caller then has no scope in it.
	Suspended bool
	// NeedsSecondFactor is true if the workspace requires a second factor that the user lacks. The
	// caller then has no scope in it.
	NeedsSecondFactor bool
	Scopes            []Scope
	// Anonymous marks a caller with no credential who has solved a captcha, and may create one plain link.
	Anonymous bool
	// ManagesAnonymous marks an admin who acts in the workspace of anonymous links, which has no members.
	ManagesAnonymous bool
	// Address is the IP address of the request, also if it is unauthenticated. It is used for limits,
	// and is never stored.
	Address netip.Addr
	// UserAgent is the request's header of that name. A session keeps it, for its user to know it by.
	UserAgent string
	Quota     Quota
}

// ErasedName stands wherever the name or address of an erased user stood.
const ErasedName = "Erased user"

// Quota is what a caller's account may use, across all its keys and workspaces. Zero means no limit.
type Quota struct {
	// Account is the key of the counters that the caller's usage is added to. It is empty for an
	// anonymous caller.
	Account string
	// ByAddress also applies the hourly limits to the caller's IP address, so that signing up again
	// does not reset them.
	ByAddress    bool
	LinksPerHour int
	EditsPerHour int
	// FileBytes is the size of the uploaded files that it may keep.
	FileBytes int64
	// Subscriptions is how many it may have open on one server.
	Subscriptions int
}

// Advice returns the sentence that ends a refusal, and says who can raise the quota.
func (q Quota) Advice() string {
	if q.Account == "" {
		return "Sign in for a larger quota."
	}
	return "An admin of this installation can raise it, by giving the workspace a larger plan or quota."
}

// BackgroundEdits returns how many of an hour's edits an import or a job may use up. It leaves a fifth
// for the account's own calls.
func (q Quota) BackgroundEdits() int { return q.EditsPerHour - q.EditsPerHour/5 }

// PseudonymousAddress returns a pseudonymous IP address for the caller's background work to count against, or
// "" if their quota is not by address. The real address must not be stored, so it is hashed to one
// of 65,536 in a reserved range. All the accounts at one address still get the same result.
func (c Caller) PseudonymousAddress() string {
	if !c.Quota.ByAddress {
		return ""
	}
	address := admission.ClientNetwork(c.Address).As16()
	sum := sha256.Sum256(address[:])
	return netip.AddrFrom4([4]byte{240, 0, sum[0], sum[1]}).String()
}

// Holder returns the key under which package admission counts the caller's memory and time. A user
// and their API keys share one. A caller with no credential is counted by IP address, and the admin
// key and the keys that it created are each counted alone.
func (c Caller) Holder() string {
	switch person := cmp.Or(c.User, c.KeyMaker); {
	case person != "":
		return "user:" + string(person)
	case c.ID == "" || c.Anonymous:
		return "address:" + admission.ClientNetwork(c.Address).String()
	default:
		return c.ID
	}
}

// Unknown reports whether the caller is unauthenticated.
func (c Caller) Unknown() bool { return c.ID == "" }

// ErrSuspended refuses an action in a suspended workspace.
var ErrSuspended = fault.New(fault.Forbidden, "This workspace is suspended. Ask the installation's admin.")

// ErrNeedsSecondFactor refuses an action by a member who lacks the second factor that a workspace requires.
var ErrNeedsSecondFactor = fault.New(fault.Forbidden, "This workspace requires a second factor. Set one up for your account first.")

var errUnauthenticated = fault.New(fault.Unauthenticated, "Sign in, or send an API key as `Authorization: Bearer <key>`.")

// Has reports whether the caller has the scope.
func (c Caller) Has(scope Scope) bool { return c.ID != "" && slices.Contains(c.Scopes, scope) }

// Require returns an UNAUTHENTICATED or FORBIDDEN fault unless the caller has all the scopes.
func (c Caller) Require(scopes ...Scope) error {
	for _, scope := range scopes {
		if !c.Has(scope) {
			return c.lacks(scope)
		}
	}
	return nil
}

// lacks says why the caller does not have the scope.
func (c Caller) lacks(scope Scope) error {
	switch {
	case c.Unknown():
		return errUnauthenticated
	case scope != Admin && c.Suspended:
		return ErrSuspended
	case scope != Admin && c.NeedsSecondFactor:
		return ErrNeedsSecondFactor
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
		return errUnauthenticated
	case c.User == "":
		return fault.New(fault.Forbidden, "This needs a signed-in user. An API key cannot do it.")
	default:
		return nil
	}
}

// Recheck authorises work that outlives the request which started it, such as an import. It returns nil
// if the caller with that ID, who started the work at that time, still has the scopes in the workspace.
// It returns [ErrLapsed] or [ErrSuspended] if not, and any other error if it cannot tell.
type Recheck func(ctx context.Context, workspace WorkspaceID, callerID string, started time.Time, scopes ...Scope) error

// ErrLapsed ends background work when the caller who started it has lost the rights that it needs.
var ErrLapsed = fault.New(fault.Forbidden, "The user or API key that started this no longer has the right to do it.")

type callerKey struct{}

// With returns a context that carries the caller from the middleware to the handlers.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the caller that [With] stored, or the zero Caller.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
