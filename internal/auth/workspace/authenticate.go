package workspace

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// A caller's ID is one of these prefixes, followed by the id of the user or key.
const (
	userCaller = user.CallerPrefix
	keyCaller  = "key:"
)

var (
	errUnknownKey = fault.New(fault.Unauthenticated,
		"That API key is not valid. If the admin key is lost, `hopline admin-key` makes a new one.")
	errRevokedKey = fault.New(fault.Unauthenticated, "That API key was revoked. Ask an owner of the workspace for a new one.")
	errExpiredKey = fault.New(fault.Unauthenticated, "That API key has expired. Ask an owner of the workspace for a new one.")
	// errNotInWorkspace is also the answer for a workspace that does not exist.
	errNotInWorkspace = fault.New(fault.Forbidden, "You do not belong to that workspace. Name another, or none to use your first.")
)

// Authenticate returns the caller whose API key or access token this is, acting in the workspace.
// If that is empty, a key acts in its own, and a user in the one they joined first.
func (s *Service) Authenticate(ctx context.Context, token string, workspace auth.WorkspaceID, from netip.Addr) (auth.Caller, error) {
	var caller auth.Caller
	var err error
	switch hash := hashOf(token); {
	case s.isAdminKey(hash):
		caller, err = s.asAdminKey(workspace)
	case strings.HasPrefix(token, keyPrefix):
		caller, err = s.asKey(ctx, hash, workspace)
	case user.IsAccessToken(token):
		caller, err = s.asUser(ctx, token, workspace)
	default:
		err = errUnknownKey
	}
	if err != nil {
		return auth.Caller{}, err
	}
	caller.Address = from
	return caller, nil
}

// Anonymous returns the caller for someone with no credential who has solved a captcha, or a
// FORBIDDEN fault if anonymous shortening is off.
func (s *Service) Anonymous(from netip.Addr) (auth.Caller, error) {
	if !s.AllowsAnonymous() {
		return auth.Caller{}, fault.New(fault.Forbidden, "Anonymous shortening is off here. Sign in, or send an API key.")
	}
	return auth.Caller{
		ID: "anonymous", Workspace: s.anonymous, Scopes: []auth.Scope{auth.CreateLinks}, Anonymous: true, Address: from,
		Quota: auth.Quota{LinksPerHour: s.options.Quotas.Anonymous, ByAddress: true},
	}, nil
}

// AllowsAnonymous reports whether links may be shortened without a credential.
func (s *Service) AllowsAnonymous() bool { return s.options.Anonymous && !s.Suspended(s.anonymous) }

// anonymousAdminScopes returns an admin's scopes in the workspace of anonymous links, which has no
// members.
func anonymousAdminScopes() []auth.Scope {
	return []auth.Scope{auth.ReadLinks, auth.ChangeLinks, auth.ReadStats}
}

func (s *Service) asAdminKey(workspace auth.WorkspaceID) (auth.Caller, error) {
	caller := auth.Caller{ID: adminCallerID, Name: "Admin key", Workspace: s.defaultWorkspace, Scopes: auth.AllScopes()}
	caller.Quota.Account = workspaceAccount + string(s.defaultWorkspace)
	if workspace == s.anonymous {
		caller.Workspace, caller.Scopes, caller.ManagesAnonymous = s.anonymous, anonymousAdminScopes(), true
	} else if workspace != "" && workspace != s.defaultWorkspace {
		return auth.Caller{}, errNotInWorkspace
	}
	caller.Scopes = append(caller.Scopes, auth.Admin)
	return caller, nil
}

func (s *Service) asKey(ctx context.Context, hash secretHash, workspace auth.WorkspaceID) (auth.Caller, error) {
	granted, err := s.grants.get(ctx, string(hash), "", func(ctx context.Context) (grant, error) { return s.grantKey(ctx, hash) })
	switch {
	case err != nil:
		return auth.Caller{}, err
	case s.isPast(granted.expiresAt):
		return auth.Caller{}, errExpiredKey
	case workspace != "" && workspace != granted.caller.Workspace:
		return auth.Caller{}, fault.New(fault.Forbidden, "An API key acts only in the workspace that it was made in.")
	default:
		return granted.caller, nil
	}
}

func (s *Service) grantKey(ctx context.Context, hash secretHash) (grant, error) {
	key, err := mongodb.FindOne[storedKey](ctx, s.keys, bson.M{"_id": hash.id()}, errUnknownKey)
	switch {
	case err != nil:
		return grant{}, err
	case !key.Hash.equals(hash):
		return grant{}, errUnknownKey
	case key.RevokedAt != nil:
		return grant{}, errRevokedKey
	case s.isPast(key.ExpiresAt):
		return grant{}, errExpiredKey
	}
	workspace, err := s.workspace(ctx, key.Workspace)
	if err != nil {
		return grant{}, err
	}
	if err := workspace.checkOpen(); err != nil {
		return grant{}, err
	}
	maker, scopes, err := s.makerOf(ctx, workspace, key.Key)
	if err != nil {
		return grant{}, err
	}
	quota, err := s.quota(ctx, workspace, maker)
	if err != nil {
		return grant{}, err
	}
	s.recordUse(ctx, key.Key)
	return grant{expiresAt: key.ExpiresAt, caller: auth.Caller{
		ID: keyCaller + key.ID, Name: key.Name, KeyMaker: key.Maker, Workspace: key.Workspace, Quota: quota,
		Scopes: scopes,
	}}, nil
}

// makerOf returns the user who created a key, and those of its scopes that their rights allow now.
func (s *Service) makerOf(ctx context.Context, workspace Workspace, key Key) (user.User, []auth.Scope, error) {
	if key.Maker == "" {
		return user.User{}, Owner.limit(key.Scopes), nil
	}
	member, err := mongodb.FindOne[storedMember](ctx, s.members, bson.M{"_id": memberID(key.Workspace, key.Maker)}, errRevokedKey)
	if err != nil {
		return user.User{}, nil, err
	}
	maker, err := s.options.Users.Get(ctx, key.Maker)
	if err == nil && !maker.Active() {
		err = fault.New(fault.Forbidden, "The user who made this API key is suspended or deleted. Ask the installation's admin.")
	}
	scopes := member.Role.limit(key.Scopes)
	if workspace.locksOut(maker) {
		// Programs go on working, but their maker must not manage the workspace through one.
		scopes = slices.Clip(slices.DeleteFunc(scopes, func(scope auth.Scope) bool { return scope == auth.Manage }))
	}
	return maker, scopes, err
}

func (s *Service) asUser(ctx context.Context, token string, workspace auth.WorkspaceID) (auth.Caller, error) {
	identity, err := s.options.Users.Verify(ctx, token)
	if err != nil {
		return auth.Caller{}, err
	}
	id := identity.User.ID
	// Package user changes the last two, and this server should not wait for its cache to see that.
	holder := fmt.Sprint(userCaller, id, " ", identity.User.Email, " ", identity.User.SecondFactor)
	granted, err := s.grants.get(ctx, holder, workspace, func(ctx context.Context) (grant, error) {
		caller, err := s.grantUser(ctx, id, workspace)
		return grant{caller: caller}, err
	})
	granted.caller.Session = identity.Session
	return granted.caller, err
}

func (s *Service) grantUser(ctx context.Context, id auth.UserID, chosen auth.WorkspaceID) (auth.Caller, error) {
	// The user is read again because the copy from Verify is cached too, and the delays of two caches
	// would add up.
	person, err := s.options.Users.Get(ctx, id)
	if err == nil {
		err = person.CheckActive()
	}
	if err != nil {
		return auth.Caller{}, err
	}
	caller := person.Caller()
	if person.Admin && chosen == s.anonymous {
		caller.Workspace, caller.Scopes, caller.ManagesAnonymous = s.anonymous, anonymousAdminScopes(), true
		caller.Quota.Account = caller.ID
	} else if err := s.applyMembership(ctx, &caller, person, chosen); err != nil {
		return auth.Caller{}, err
	}
	if person.Admin {
		caller.Scopes = append(caller.Scopes, auth.Admin)
	}
	caller.Scopes = slices.Clip(caller.Scopes)
	return caller, nil
}

// applyMembership gives the caller the person's rights in the chosen workspace. If none is chosen
// it uses the first that they joined, if any.
func (s *Service) applyMembership(ctx context.Context, caller *auth.Caller, person user.User, chosen auth.WorkspaceID) error {
	filter := bson.M{"user": person.ID, "workspaceDeleted": nil}
	if chosen != "" {
		filter["_id"] = memberID(chosen, person.ID)
	}
	member, err := mongodb.FindOne[storedMember](ctx, s.members, filter, errNotInWorkspace, options.FindOne().SetSort(mongodb.Keys("createdAt", "_id")))
	if chosen == "" && errors.Is(err, errNotInWorkspace) {
		return nil
	} else if err != nil {
		return err
	}
	workspace, err := s.workspace(ctx, member.Workspace)
	if err != nil {
		return err
	}
	caller.Workspace, caller.Suspended = workspace.ID, workspace.Suspended
	caller.NeedsSecondFactor = workspace.locksOut(person)
	if !caller.Suspended && !caller.NeedsSecondFactor {
		caller.Scopes = member.Role.scopes()
		caller.Quota, err = s.quota(ctx, workspace, person)
	}
	return err
}
