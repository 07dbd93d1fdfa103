package workspace

import (
	"slices"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

// Role is what a member may do in a workspace.
type Role string

// The roles, by their stored names.
const (
	Owner  Role = "owner"
	Editor Role = "editor"
	Viewer Role = "viewer"
)

// scopes returns none for a role that is unknown.
func (r Role) scopes() []auth.Scope {
	switch r {
	case Owner:
		return auth.AllScopes()
	case Editor:
		return []auth.Scope{auth.CreateLinks, auth.ReadLinks, auth.ChangeLinks, auth.ReadStats}
	case Viewer:
		return []auth.Scope{auth.ReadLinks, auth.ReadStats}
	default:
		return nil
	}
}

// limit returns those of a key's scopes that its maker's role has.
func (r Role) limit(scopes []auth.Scope) []auth.Scope {
	return slices.Clip(slices.DeleteFunc(r.scopes(), func(scope auth.Scope) bool { return !slices.Contains(scopes, scope) }))
}

// checkGrantedBy refuses a role that is unknown, or that may do more than the caller.
func (r Role) checkGrantedBy(caller auth.Caller) error {
	if err := caller.Require(auth.Manage); err != nil {
		return err
	}
	if r.scopes() == nil {
		return fault.New(fault.Invalid, "A role is owner, editor or viewer.").On("role")
	}
	// Whoever has all the other scopes may make an owner, who could grant this one anyway.
	return checkHeld(caller, slices.DeleteFunc(r.scopes(), func(scope auth.Scope) bool { return scope == auth.RecordConversions }), "role")
}

// checkHeld refuses to grant a scope that the caller lacks, so that a key cannot create a stronger
// key or member. The fault is INVALID and not FORBIDDEN, because the same caller may grant less.
func checkHeld(caller auth.Caller, scopes []auth.Scope, field string) error {
	for _, scope := range scopes {
		if !caller.Has(scope) {
			return fault.New(fault.Invalid, "You cannot grant the %s scope, since you do not have it.", scope).On(field)
		}
	}
	return nil
}
