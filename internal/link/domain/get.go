package domain

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

var errNotFound = fault.New(fault.NotFound, "There is no such domain.").On("id")

// notRemoved matches the state of every domain but a tombstone.
var notRemoved = bson.M{"$in": bson.A{Pending, Verified}}

// Get returns a domain of the caller's workspace. It needs [auth.ReadLinks] or [auth.Manage].
// With [auth.Admin] it returns any, also [DefaultID].
func (s *Store) Get(ctx context.Context, caller auth.Caller, id ID) (*Domain, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	return s.findAuthorized(ctx, caller, readScope(caller), id)
}

// GetVerified returns the domain that the caller's workspace has verified for a host, to a caller who has the
// scope for what comes next.
func (s *Store) GetVerified(ctx context.Context, caller auth.Caller, scope auth.Scope, host string) (*Domain, error) {
	if err := caller.Require(scope); err != nil {
		return nil, err
	}
	host, err := destination.Host(host)
	if err != nil {
		return nil, errNotFound
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	return mongodb.FindOne[*Domain](ctx, s.domains, bson.M{"host": host, "workspace": caller.Workspace, "state": Verified}, errNotFound)
}

// List returns the domains of the caller's workspace, newest first. It needs [auth.ReadLinks] or [auth.Manage].
func (s *Store) List(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[Domain], error) {
	if err := caller.Require(readScope(caller)); err != nil {
		return paging.Page[Domain]{}, err
	}
	return s.list(ctx, bson.M{"workspace": caller.Workspace}, page)
}

// ListAll returns the domains of every workspace, newest first, or the claims to one host if it
// is given. It needs [auth.Admin].
func (s *Store) ListAll(ctx context.Context, caller auth.Caller, host string, page paging.Request) (paging.Page[Domain], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Domain]{}, err
	}
	if host == "" {
		return s.list(ctx, bson.M{"_id": bson.M{"$ne": DefaultID}}, page)
	}
	host, err := destination.Host(host)
	if err != nil {
		return paging.Page[Domain]{}, invalid("host", "Give a host name like go.example.com: %v.", err)
	}
	return s.list(ctx, bson.M{"host": host}, page)
}

func (s *Store) list(ctx context.Context, filter bson.M, page paging.Request) (paging.Page[Domain], error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	filter["state"] = notRemoved
	return paging.Find[Domain](ctx, s.domains, filter, page)
}

func readScope(caller auth.Caller) auth.Scope {
	if caller.Has(auth.Manage) {
		return auth.Manage
	}
	return auth.ReadLinks
}

// findAuthorized returns a domain if the caller has the scope in its workspace, or is an admin.
func (s *Store) findAuthorized(ctx context.Context, caller auth.Caller, scope auth.Scope, id ID) (*Domain, error) {
	admin := caller.Has(auth.Admin)
	if admin || id == DefaultID {
		scope = auth.Admin
	}
	if err := caller.Require(scope); err != nil {
		return nil, err
	}
	d, err := s.find(ctx, id)
	if err == nil && !admin && d.Workspace != caller.Workspace {
		return nil, errNotFound
	}
	return d, err
}

func (s *Store) find(ctx context.Context, id ID) (*Domain, error) {
	filter := bson.M{"_id": id, "state": notRemoved}
	if id != DefaultID {
		return mongodb.FindOne[*Domain](ctx, s.domains, filter, errNotFound)
	}
	// The default domain has no document until it has settings, and its host is never stored.
	d, err := mongodb.FindOne[Domain](ctx, s.domains, filter, nil)
	if err != nil {
		return nil, err
	}
	d.ID, d.Host, d.State = id, s.base.Host, Verified
	return &d, nil
}
