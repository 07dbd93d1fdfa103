package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/sliceutil"
)

const (
	// hintLength shows 20 of a key's 130 bits.
	hintLength = len(keyPrefix) + 4
	// lastUsedInterval is how often a key's last use is written, at most.
	lastUsedInterval = time.Minute
)

// Key describes an API key. It does not hold the key itself.
type Key struct {
	ID        string           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	Name      string           `bson:"name"`
	// Hint is how the key begins.
	Hint   string       `bson:"hint"`
	Scopes []auth.Scope `bson:"scopes"`
	// Maker is the user who made it, or who made the key that did. It is empty for the admin key.
	Maker     auth.UserID `bson:"maker"`
	CreatedAt time.Time   `bson:"createdAt"`
	ExpiresAt *time.Time  `bson:"expiresAt,omitempty"`
	// LastUsedAt may be a minute behind.
	LastUsedAt *time.Time `bson:"lastUsedAt,omitempty"`
	RevokedAt  *time.Time `bson:"revokedAt,omitempty"`
	// Ancestors has the ids of the key that made it, of the key that made that, and so on, oldest first.
	Ancestors []string `bson:"ancestors,omitempty"`
}

type storedKey struct {
	Key `bson:",inline"`

	Hash secretHash `bson:"hash"`
}

// KeyInput describes a new key.
type KeyInput struct {
	Name   string
	Scopes []auth.Scope
	// ExpiresAt is nil for a key that lasts as long as the caller does.
	ExpiresAt *time.Time
}

// CreateKey makes a key in the caller's workspace and returns it with its secret, which cannot be
// read again. It needs [auth.Manage] or an editor, and every scope of the key.
func (s *Service) CreateKey(ctx context.Context, caller auth.Caller, input KeyInput) (Key, string, error) {
	roles := []Role{Owner, Editor}
	if caller.User == "" || !caller.Has(auth.CreateLinks) {
		if err := caller.Require(auth.Manage); err != nil {
			return Key{}, "", err
		}
		roles = []Role{Owner}
	}
	name, nameErr := cleanName(input.Name)
	scopes, scopesErr := cleanScopes(caller, input.Scopes)
	expiresAt, expiryErr := s.cleanExpiry(input.ExpiresAt)
	if err := errors.Join(nameErr, scopesErr, expiryErr); err != nil {
		return Key{}, "", err
	}
	secret := NewKey()
	made := storedKey{Hash: hashOf(secret), Key: Key{
		ID: hashOf(secret).id(), Workspace: caller.Workspace, Name: name, Hint: secret[:hintLength], Scopes: scopes, CreatedAt: s.now(),
	}}
	err := s.changeAs(ctx, caller, roles, func(ctx context.Context, by manager) (err error) {
		made.Maker, made.Ancestors = by.maker, by.key.childAncestors()
		if made.ExpiresAt, err = by.capExpiry(expiresAt); err != nil {
			return err
		}
		_, err = s.keys.InsertOne(ctx, made)
		return fault.Wrap(err, "use %s", s.keys.Name())
	})
	if err != nil {
		return Key{}, "", err
	}
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	s.record(ctx, caller, "key.created", made.ID, map[string]string{"name": name, "scopes": strings.Join(names, " ")})
	return made.Key, secret, nil
}

// keyAccess returns the roles in which the caller may revoke keys, and a filter for the keys that they may
// see and revoke. With [auth.Manage] those are all. Any other signed-in member has only their own.
func keyAccess(caller auth.Caller) ([]Role, bson.M, error) {
	if caller.User != "" && caller.Has(auth.ReadLinks) && !caller.Has(auth.Manage) {
		return []Role{Viewer, Editor, Owner}, bson.M{"workspace": caller.Workspace, "maker": caller.User}, nil
	}
	return []Role{Owner}, bson.M{"workspace": caller.Workspace}, caller.Require(auth.Manage)
}

// Keys lists the keys of the caller's workspace, newest first, with those that are revoked or expired.
// Unless maker is empty, it lists only that user's. It needs [auth.Manage], or a member for their own.
func (s *Service) Keys(ctx context.Context, caller auth.Caller, maker auth.UserID, request paging.Request) (paging.Page[Key], error) {
	_, filter, err := keyAccess(caller)
	if err != nil {
		return paging.Page[Key]{}, err
	}
	if maker != "" {
		filter["$and"] = bson.A{bson.M{"maker": maker}}
	}
	return paging.Find[Key](ctx, s.keys, filter, request)
}

// KeyIDsOf returns the caller IDs of the keys that a user has made in any workspace, with those that are
// revoked or expired. It does not authorise.
func (s *Service) KeyIDsOf(ctx context.Context, maker auth.UserID) ([]string, error) {
	made, err := mongodb.FindAll[Key](ctx, s.keys, bson.M{"maker": maker}, options.Find().SetProjection(bson.M{"_id": 1}))
	return sliceutil.Map(made, func(key Key) string { return keyCaller + key.ID }), err
}

// RevokeKey ends a key for good, with the invitations and keys that it made. Its keys stay if one
// of them, or the key itself, is the caller. A repeat changes nothing. It needs [auth.Manage], or a
// member for one of their own.
func (s *Service) RevokeKey(ctx context.Context, caller auth.Caller, id string) (Key, error) {
	roles, filter, err := keyAccess(caller)
	if err != nil {
		return Key{}, err
	}
	filter["_id"] = id
	missing := fault.New(fault.NotFound, "This workspace has no such API key.").On("id")
	var key Key
	var repeat, rotating bool
	err = s.changeAs(ctx, caller, roles, func(ctx context.Context, by manager) (err error) {
		rotating = by.key != nil && (by.key.ID == id || slices.Contains(by.key.Ancestors, id))
		key, err = mongodb.FindOne[Key](ctx, s.keys, filter, missing)
		if repeat = key.RevokedAt != nil; err != nil || repeat {
			return err
		}
		if key, err = mongodb.UpdateOne[Key](ctx, s.keys, filter, bson.M{"$set": bson.M{"revokedAt": s.now()}}, missing); err != nil {
			return err
		}
		_, err = s.invitations.DeleteMany(ctx, bson.M{"workspace": caller.Workspace, "key": id})
		return fault.Wrap(err, "use %s", s.invitations.Name())
	})
	if err != nil {
		return Key{}, err
	}
	if !repeat {
		s.record(ctx, caller, "key.revoked", id, map[string]string{"name": key.Name})
	}
	return key, s.revokeDescendants(ctx, caller, key, rotating)
}

// recordUse updates the key's last use. It only logs an error, so that the request goes on.
func (s *Service) recordUse(ctx context.Context, key Key) {
	now := s.now()
	if key.LastUsedAt != nil && now.Sub(*key.LastUsedAt) < lastUsedInterval {
		return
	}
	if _, err := s.keys.UpdateByID(ctx, key.ID, bson.M{"$max": bson.M{"lastUsedAt": now}}); err != nil {
		s.options.Logger.WarnContext(ctx, "use of an API key not noted", "key", key.ID, "error", err)
	}
}

// cleanScopes returns each scope once, in the usual order.
func cleanScopes(caller auth.Caller, asked []auth.Scope) ([]auth.Scope, error) {
	if len(asked) == 0 {
		return nil, fault.New(fault.Invalid, "A key needs at least one scope.").On("scopes")
	}
	known := auth.AllScopes()
	if slices.ContainsFunc(asked, func(scope auth.Scope) bool { return !slices.Contains(known, scope) }) {
		return nil, fault.New(fault.Invalid, "A key can have only these scopes: %v.", known).On("scopes")
	}
	scopes := slices.DeleteFunc(known, func(scope auth.Scope) bool { return !slices.Contains(asked, scope) })
	return scopes, checkHeld(caller, scopes, "scopes")
}

func (s *Service) cleanExpiry(expiresAt *time.Time) (*time.Time, error) {
	if expiresAt != nil {
		expiresAt = new(mongodb.Storable(*expiresAt))
	}
	if s.isPast(expiresAt) {
		return nil, fault.New(fault.Invalid, "A key's expiry must be in the future.").On("expiresAt")
	}
	return expiresAt, nil
}

func (s *Service) isPast(expiry *time.Time) bool { return expiry != nil && !expiry.After(s.now()) }

// capExpiry returns the expiry of a new key, which must not be later than that of the key that
// creates it.
func (by manager) capExpiry(expiresAt *time.Time) (*time.Time, error) {
	switch {
	case by.key == nil || by.key.ExpiresAt == nil:
		return expiresAt, nil
	case expiresAt == nil:
		return by.key.ExpiresAt, nil
	case expiresAt.After(*by.key.ExpiresAt):
		return nil, fault.New(fault.Invalid, "A key cannot outlast the key that makes it. Give an earlier expiry, or none to use that key's.").On("expiresAt")
	default:
		return expiresAt, nil
	}
}
