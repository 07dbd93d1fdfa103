package workspace

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const invitationLife = 7 * 24 * time.Hour

// errDeadInvitation does not say which, since a used or revoked invitation is gone.
var errDeadInvitation = fault.New(fault.Invalid,
	"That invitation is not valid: it may have been used, been revoked or expired. Ask for a new one.").On("invitation")

// Invitation lets the first person who uses its link join a workspace.
type Invitation struct {
	ID        string           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	Role      Role             `bson:"role"`
	// Maker is the user who made it, or who made the key that did. It is empty for the admin key.
	Maker     auth.UserID `bson:"maker"`
	CreatedAt time.Time   `bson:"createdAt"`
	ExpiresAt time.Time   `bson:"expiresAt"`
}

type storedInvitation struct {
	Invitation `bson:",inline"`

	Hash secretHash `bson:"hash"`
	// Key is the id of the key that made it, if one did.
	Key string `bson:"key,omitempty"`
	// HeldUntil keeps others from the invitation while a sign-up makes its user.
	HeldUntil time.Time `bson:"heldUntil"`
}

// makerID returns the ID of the caller who made the invitation.
func (i storedInvitation) makerID() string {
	switch {
	case i.Key != "":
		return keyCaller + i.Key
	case i.Maker != "":
		return userCaller + string(i.Maker)
	default:
		return adminCallerID
	}
}

// Invite makes an invitation to the caller's workspace and returns it with its link, which cannot
// be read again. It needs [auth.Manage], and every scope of the role.
func (a *Accounts) Invite(ctx context.Context, caller auth.Caller, role Role) (Invitation, string, error) {
	if err := role.checkGrantedBy(caller); err != nil {
		return Invitation{}, "", err
	}
	token, now := newSecret(), a.now()
	made := storedInvitation{Hash: hashOf(token), Invitation: Invitation{
		ID: hashOf(token).id(), Workspace: caller.Workspace, Role: role, CreatedAt: now, ExpiresAt: now.Add(invitationLife),
	}}
	err := a.manage(ctx, caller, func(ctx context.Context, by authority) error {
		made.Maker = by.maker
		if by.key != nil {
			made.Key = by.key.ID
		}
		_, err := a.invitations.InsertOne(ctx, made)
		return failure(a.invitations, err)
	})
	if err != nil {
		return Invitation{}, "", err
	}
	a.record(ctx, caller, "invitation.created", made.ID, map[string]string{"role": string(role)})
	// A fragment reaches no server's log.
	return made.Invitation, strings.TrimSuffix(a.options.BaseURL, "/") + "/app/invite#" + token, nil
}

// Invitations lists the unused invitations of the caller's workspace, newest first. It needs [auth.Manage].
func (a *Accounts) Invitations(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Invitation], error) {
	return listManaged[Invitation](ctx, caller, a.invitations, bson.M{"expiresAt": bson.M{"$gt": a.now()}}, request)
}

// RevokeInvitation ends an unused invitation. It needs [auth.Manage].
func (a *Accounts) RevokeInvitation(ctx context.Context, caller auth.Caller, id string) error {
	err := a.manage(ctx, caller, func(ctx context.Context, _ authority) error {
		return a.deleteInvitation(ctx, bson.M{"_id": id, "workspace": caller.Workspace},
			fault.New(fault.NotFound, "This workspace has no such invitation.").On("id"))
	})
	if err == nil {
		a.record(ctx, caller, "invitation.revoked", id, nil)
	}
	return err
}

// PreviewInvitation shows what a token offers, and leaves it unused. Holding the token is all it needs.
func (a *Accounts) PreviewInvitation(ctx context.Context, token string) (Invitation, Workspace, error) {
	invitation, err := mongodb.FindOne[storedInvitation](ctx, a.invitations, a.usable(token), errDeadInvitation)
	if err == nil {
		// Whoever has lost their rights must not get back in by an invitation that they kept.
		err = a.Recheck(ctx, invitation.Workspace, invitation.makerID(), invitation.CreatedAt, auth.Manage)
	}
	if errors.Is(err, auth.ErrLapsed) {
		err = errDeadInvitation
	}
	if err != nil {
		return Invitation{}, Workspace{}, err
	}
	workspace, err := a.workspace(ctx, invitation.Workspace)
	return invitation.Invitation, workspace, err
}

// AcceptInvitation adds the user who calls to the token's workspace. One who is already a member
// is refused, and the invitation stays unused.
func (a *Accounts) AcceptInvitation(ctx context.Context, caller auth.Caller, token string) (Membership, error) {
	if err := caller.RequireUser(); err != nil {
		return Membership{}, err
	}
	invitation, workspace, err := a.PreviewInvitation(ctx, token)
	if err == nil {
		err = a.join(ctx, caller, invitation, a.usable(token))
	}
	if err != nil {
		return Membership{}, err
	}
	return Membership{workspace, invitation.Role}, nil
}

// usable matches the token's invitation unless it has expired or a sign-up holds it.
func (a *Accounts) usable(token string) bson.M {
	hash, now := hashOf(token), a.now()
	return bson.M{"_id": hash.id(), "hash": hash, "expiresAt": bson.M{"$gt": now}, "heldUntil": bson.M{"$lte": now}}
}

// join spends the invitation, if it still matches the filter, on the user who calls.
func (a *Accounts) join(ctx context.Context, caller auth.Caller, invitation Invitation, filter bson.M) error {
	err := a.inWorkspace(ctx, invitation.Workspace, func(ctx context.Context, _ Workspace) error {
		if err := a.deleteInvitation(ctx, filter, errDeadInvitation); err != nil {
			return err
		}
		if err := a.addMember(ctx, invitation.Workspace, caller.User, invitation.Role); err != nil {
			return err
		}
		return a.vouch(ctx, invitation.Maker, caller.User)
	})
	if err == nil {
		caller.Workspace = invitation.Workspace
		a.record(ctx, caller, "member.joined", string(caller.User),
			map[string]string{"role": string(invitation.Role), "invitation": invitation.ID})
	}
	return err
}

func (a *Accounts) deleteInvitation(ctx context.Context, filter bson.M, missing error) error {
	result, err := a.invitations.DeleteOne(ctx, filter)
	if err == nil && result.DeletedCount == 0 {
		return missing
	}
	return failure(a.invitations, err)
}
