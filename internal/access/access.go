// Package access says who is calling and what they may do.
//
// Edges authenticate and pass the [Caller] down. The core authorises, so no two edges can differ.
package access

import (
	"context"
	"slices"

	"hopline/internal/fault"
)

// WorkspaceID names the owner of links and clicks. It holds letters and digits only.
type WorkspaceID string

// Scope is one thing that a caller may do.
type Scope string

// The scopes, by their stored names.
const (
	CreateLinks Scope = "links:create"
	ReadLinks   Scope = "links:read"
	ChangeLinks Scope = "links:change"
	ReadStats   Scope = "stats:read"
)

// AllScopes returns every scope.
func AllScopes() []Scope { return []Scope{CreateLinks, ReadLinks, ChangeLinks, ReadStats} }

// Caller is an authenticated identity acting in one workspace. The zero value is nobody.
type Caller struct {
	// ID is stable for one key or user. Idempotency keys are private to it.
	ID        string
	Workspace WorkspaceID
	Scopes    []Scope
}

// Require returns an UNAUTHENTICATED or FORBIDDEN fault unless the caller has the scope.
func (c Caller) Require(scope Scope) error {
	if c.ID == "" {
		return fault.New(fault.Unauthenticated, "Send an API key as `Authorization: Bearer <key>`.")
	}
	if !slices.Contains(c.Scopes, scope) {
		return fault.New(fault.Forbidden, "This needs the %s scope.", scope)
	}
	return nil
}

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
