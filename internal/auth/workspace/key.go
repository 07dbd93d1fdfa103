package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const (
	// hintLength shows 20 of a key's 130 bits.
	hintLength = len(keyPrefix) + 4
	// noteUseEvery spares a busy key a write on each request.
	noteUseEvery = time.Minute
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
// read again. It needs [auth.Manage], and every scope of the key.
func (a *Accounts) CreateKey(ctx context.Context, caller auth.Caller, input KeyInput) (Key, string, error) {
	if err := caller.Require(auth.Manage); err != nil {
		return Key{}, "", err
	}
	name, nameErr := cleanName(input.Name)
	scopes, scopesErr := cleanScopes(caller, input.Scopes)
	expiresAt, expiryErr := a.cleanExpiry(input.ExpiresAt)
	if err := errors.Join(nameErr, scopesErr, expiryErr); err != nil {
		return Key{}, "", err
	}
	secret := NewKey()
	made := storedKey{Hash: hashOf(secret), Key: Key{
		ID: hashOf(secret).id(), Workspace: caller.Workspace, Name: name, Hint: secret[:hintLength], Scopes: scopes, CreatedAt: a.now(),
	}}
	err := a.manage(ctx, caller, func(ctx context.Context, by authority) (err error) {
		made.Maker, made.Ancestors = by.maker, by.key.lineage()
		if made.ExpiresAt, err = by.bound(expiresAt); err != nil {
			return err
		}
		_, err = a.keys.InsertOne(ctx, made)
		return failure(a.keys, err)
	})
	if err != nil {
		return Key{}, "", err
	}
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	a.record(ctx, caller, "key.created", made.ID, map[string]string{"name": name, "scopes": strings.Join(names, " ")})
	return made.Key, secret, nil
}

// Keys lists the keys of the caller's workspace, newest first, with those that are revoked or
// expired. Unless maker is empty, it lists only that user's. It needs [auth.Manage].
func (a *Accounts) Keys(ctx context.Context, caller auth.Caller, maker auth.UserID, request paging.Request) (paging.Page[Key], error) {
	filter := bson.M{}
	if maker != "" {
		filter["maker"] = maker
	}
	return listManaged[Key](ctx, caller, a.keys, filter, request)
}

// RevokeKey ends a key for good, with the invitations and keys that it made. Its keys stay if one
// of them, or the key itself, is the caller. A repeat changes nothing. It needs [auth.Manage].
func (a *Accounts) RevokeKey(ctx context.Context, caller auth.Caller, id string) (Key, error) {
	var key Key
	var repeat, rotating bool
	err := a.manage(ctx, caller, func(ctx context.Context, by authority) (err error) {
		rotating = by.key != nil && (by.key.ID == id || slices.Contains(by.key.Ancestors, id))
		filter, missing := bson.M{"_id": id, "workspace": caller.Workspace}, fault.New(fault.NotFound, "This workspace has no such API key.").On("id")
		key, err = mongodb.FindOne[Key](ctx, a.keys, filter, missing)
		if repeat = key.RevokedAt != nil; err != nil || repeat {
			return err
		}
		if key, err = mongodb.UpdateOne[Key](ctx, a.keys, filter, bson.M{"$set": bson.M{"revokedAt": a.now()}}, missing); err != nil {
			return err
		}
		_, err = a.invitations.DeleteMany(ctx, bson.M{"workspace": caller.Workspace, "key": id})
		return failure(a.invitations, err)
	})
	if err != nil {
		return Key{}, err
	}
	if !repeat {
		a.record(ctx, caller, "key.revoked", id, map[string]string{"name": key.Name})
	}
	return key, a.settleDescendants(ctx, caller, key, rotating)
}

// noteUse is not worth failing a request for.
func (a *Accounts) noteUse(ctx context.Context, key Key) {
	now := a.now()
	if key.LastUsedAt != nil && now.Sub(*key.LastUsedAt) < noteUseEvery {
		return
	}
	if _, err := a.keys.UpdateByID(ctx, key.ID, bson.M{"$max": bson.M{"lastUsedAt": now}}); err != nil {
		a.options.Logger.WarnContext(ctx, "use of an API key not noted", "key", key.ID, "error", err)
	}
}

// cleanScopes returns each scope once, in the usual order.
func cleanScopes(caller auth.Caller, asked []auth.Scope) ([]auth.Scope, error) {
	if len(asked) == 0 {
		return nil, fault.New(fault.Invalid, "A key needs at least one scope.").On("scopes")
	}
	known := auth.AllScopes()
	if slices.ContainsFunc(asked, func(s auth.Scope) bool { return !slices.Contains(known, s) }) {
		return nil, fault.New(fault.Invalid, "A key can have only these scopes: %v.", known).On("scopes")
	}
	scopes := slices.DeleteFunc(known, func(s auth.Scope) bool { return !slices.Contains(asked, s) })
	return scopes, checkHeld(caller, scopes, "scopes")
}

func (a *Accounts) cleanExpiry(expiresAt *time.Time) (*time.Time, error) {
	if expiresAt != nil {
		expiresAt = new(mongodb.Storable(*expiresAt))
	}
	if a.isPast(expiresAt) {
		return nil, fault.New(fault.Invalid, "A key's expiry must be in the future.").On("expiresAt")
	}
	return expiresAt, nil
}

func (a *Accounts) isPast(expiry *time.Time) bool { return expiry != nil && !expiry.After(a.now()) }

// bound keeps a key from outliving its expiry by making another.
func (by authority) bound(expiresAt *time.Time) (*time.Time, error) {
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
