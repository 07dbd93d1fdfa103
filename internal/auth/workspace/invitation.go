package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mail"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const (
	invitationTTL = 7 * 24 * time.Hour

	invitationText = `You are invited to %s at %s, with the role of %s.

To join, open this link within %s. It works once, and only for this address.

%s

If you did not expect this, do nothing.
`
)

// errInvalidInvitation cannot name the exact cause, because a used or revoked invitation is deleted.
var errInvalidInvitation = fault.New(fault.Invalid,
	"That invitation is not valid: it may have been used, been revoked or expired. Ask for a new one.").On("invitation")

// Invitation lets the first person who uses its link join a workspace.
type Invitation struct {
	ID        string           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	Role      Role             `bson:"role"`
	// Email, unless it is empty, is the only address whose account can use it.
	Email string `bson:"email,omitempty"`
	// Mailed says that its link went to that address, and was shown to nobody.
	Mailed bool `bson:"mailed,omitempty"`
	// Maker is the user who made it, or who made the key that did. It is empty for the admin key.
	Maker auth.UserID `bson:"maker"`
	// Key is the id of the key that made it, if one did.
	Key       string    `bson:"key,omitempty"`
	CreatedAt time.Time `bson:"createdAt"`
	ExpiresAt time.Time `bson:"expiresAt"`
}

// checkFor refuses an account whose address, in its normal form, is not the one that was invited.
func (i Invitation) checkFor(email string) error {
	if i.Email != "" && i.Email != email {
		return fault.New(fault.Invalid, "That invitation is for %s. Use an account with that address.", i.Email).On("invitation")
	}
	return nil
}

type storedInvitation struct {
	Invitation `bson:",inline"`

	Hash secretHash `bson:"hash"`
	// HeldUntil reserves the invitation for a sign-up that is creating its user.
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

// Invite makes an invitation to the caller's workspace and returns it with its link, which cannot be
// read again. Unless email is empty it is for that address only, and if the installation sends mail the
// link goes there and is not returned. It needs [auth.Manage], and every scope of the role.
func (s *Service) Invite(ctx context.Context, caller auth.Caller, role Role, email string) (_ Invitation, link string, err error) {
	if err := role.checkGrantedBy(caller); err != nil {
		return Invitation{}, "", err
	}
	details := map[string]string{"role": string(role)}
	if email != "" {
		if email, err = user.NormalizeEmail(email); err != nil {
			return Invitation{}, "", err
		}
		details["email"] = email
	}
	token, now := newSecret(), s.now()
	made := storedInvitation{Hash: hashOf(token), Invitation: Invitation{
		ID: hashOf(token).id(), Workspace: caller.Workspace, Role: role, CreatedAt: now, ExpiresAt: now.Add(invitationTTL),
		Email: email, Mailed: email != "" && s.options.Users.SendsMail(),
	}}
	// The token is in the URL's fragment, which browsers do not send, so it reaches no server's log.
	link = strings.TrimSuffix(s.options.BaseURL, "/") + "/app/invite#" + token
	if made.Mailed {
		// The mail goes first, so that a failure leaves no invitation.
		if err := s.mailInvitation(ctx, caller, made.Invitation, link); err != nil {
			return Invitation{}, "", err
		}
		link = ""
	}
	err = s.manage(ctx, caller, func(ctx context.Context, by manager) error {
		made.Maker = by.maker
		if by.key != nil {
			made.Key = by.key.ID
		}
		_, err := s.invitations.InsertOne(ctx, made)
		return fault.Wrap(err, "use %s", s.invitations.Name())
	})
	if err != nil {
		return Invitation{}, "", err
	}
	s.record(ctx, caller, "invitation.created", made.ID, details)
	return made.Invitation, link, nil
}

func (s *Service) mailInvitation(ctx context.Context, caller auth.Caller, invitation Invitation, link string) error {
	// Where anyone can sign up, a workspace's name is a stranger's text, which the installation must not send out.
	what := "a workspace"
	if !s.options.OpenSignUp {
		workspace, err := s.workspace(ctx, invitation.Workspace)
		if err != nil {
			return err
		}
		what = "the workspace “" + workspace.Name + "”"
	}
	return s.options.Users.SendMail(ctx, caller, mail.Message{
		To: invitation.Email, Subject: "You are invited to Hopline",
		Text: fmt.Sprintf(invitationText, what, s.options.BaseURL, invitation.Role, fault.Duration(invitationTTL), link),
	})
}

// Invitations lists the unused invitations of the caller's workspace, newest first. It needs [auth.Manage].
func (s *Service) Invitations(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Invitation], error) {
	return listManaged[Invitation](ctx, caller, s.invitations, bson.M{"expiresAt": bson.M{"$gt": s.now()}}, request)
}

// RevokeInvitation ends an unused invitation. It needs [auth.Manage].
func (s *Service) RevokeInvitation(ctx context.Context, caller auth.Caller, id string) error {
	err := s.manage(ctx, caller, func(ctx context.Context, _ manager) error {
		return s.deleteInvitation(ctx, bson.M{"_id": id, "workspace": caller.Workspace},
			fault.New(fault.NotFound, "This workspace has no such invitation.").On("id"))
	})
	if err == nil {
		s.record(ctx, caller, "invitation.revoked", id, nil)
	}
	return err
}

// PreviewInvitation shows what a token offers, and leaves it unused. Holding the token is all it needs.
func (s *Service) PreviewInvitation(ctx context.Context, token string) (Invitation, Workspace, error) {
	invitation, err := mongodb.FindOne[storedInvitation](ctx, s.invitations, s.usable(token), errInvalidInvitation)
	if err == nil {
		// Someone who has lost their rights must not get back in with an invitation that they created earlier.
		err = s.Recheck(ctx, invitation.Workspace, invitation.makerID(), invitation.CreatedAt, auth.Manage)
	}
	if errors.Is(err, auth.ErrLapsed) {
		err = errInvalidInvitation
	}
	if err != nil {
		return Invitation{}, Workspace{}, err
	}
	workspace, err := s.workspace(ctx, invitation.Workspace)
	return invitation.Invitation, workspace, err
}

// AcceptInvitation adds the user who calls to the token's workspace. One who is already a member
// is refused, and the invitation stays unused.
func (s *Service) AcceptInvitation(ctx context.Context, caller auth.Caller, token string) (Membership, error) {
	if err := caller.RequireUser(); err != nil {
		return Membership{}, err
	}
	invitation, workspace, err := s.PreviewInvitation(ctx, token)
	if err == nil {
		err = invitation.checkFor(caller.Name)
	}
	if err == nil {
		err = s.join(ctx, caller, invitation, s.usable(token))
	}
	if err != nil {
		return Membership{}, err
	}
	return Membership{workspace, invitation.Role}, nil
}

// usable matches the token's invitation unless it has expired or a sign-up holds it.
func (s *Service) usable(token string) bson.M {
	hash, now := hashOf(token), s.now()
	return bson.M{"_id": hash.id(), "hash": hash, "expiresAt": bson.M{"$gt": now}, "heldUntil": bson.M{"$lte": now}}
}

// join deletes the invitation, if it still matches the filter, and adds the calling user to its
// workspace.
func (s *Service) join(ctx context.Context, caller auth.Caller, invitation Invitation, filter bson.M) error {
	err := s.inWorkspace(ctx, invitation.Workspace, func(ctx context.Context, _ Workspace) error {
		if err := s.deleteInvitation(ctx, filter, errInvalidInvitation); err != nil {
			return err
		}
		return s.addInvited(ctx, invitation, caller.User)
	})
	if err == nil {
		s.recordJoined(ctx, caller, invitation)
	}
	return err
}

func (s *Service) addInvited(ctx context.Context, invitation Invitation, id auth.UserID) error {
	if err := s.addMember(ctx, invitation.Workspace, id, invitation.Role); err != nil {
		return err
	}
	return s.recordAdminInvite(ctx, invitation.Maker, id)
}

func (s *Service) recordJoined(ctx context.Context, caller auth.Caller, invitation Invitation) {
	details := map[string]string{"role": string(invitation.Role)}
	if invitation.ID != "" {
		details["invitation"] = invitation.ID
	}
	caller.Workspace = invitation.Workspace
	s.record(ctx, caller, "member.joined", string(caller.User), details)
}

func (s *Service) deleteInvitation(ctx context.Context, filter bson.M, missing error) error {
	result, err := s.invitations.DeleteOne(ctx, filter)
	if err == nil && result.DeletedCount == 0 {
		return missing
	}
	return fault.Wrap(err, "use %s", s.invitations.Name())
}
