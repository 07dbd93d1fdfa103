package workspace

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// firstWorkspace names the workspace of a user who signs up with no invitation.
	firstWorkspace = "My workspace"
	// holdFor is how long a sign-up reserves its invitation. After a crash, it can be used again when
	// this has passed.
	holdFor = time.Minute
)

// SignUpInput describes a new user.
type SignUpInput struct {
	Email, Name, Password string
	// Invitation is the token of an invitation link. It may be empty where sign-up is open.
	Invitation string
}

// AllowsSignUp reports whether people may sign up with no invitation.
func (s *Service) AllowsSignUp() bool {
	return s.options.OpenSignUp && s.options.Users.AllowsPasswords()
}

// SignUp makes a user and signs them in. They join the invitation's workspace, or get one of
// their own if they have no invitation. A refused sign-up leaves the invitation unused.
func (s *Service) SignUp(ctx context.Context, caller auth.Caller, input SignUpInput) (user.Session, error) {
	signUp := s.signUpInvited
	if input.Invitation == "" {
		signUp = s.signUpAlone
	}
	person, err := signUp(ctx, caller, input)
	if err != nil {
		return user.Session{}, err
	}
	return s.options.Users.StartSession(ctx, caller, person.ID)
}

func (s *Service) signUpAlone(ctx context.Context, caller auth.Caller, input SignUpInput) (user.User, error) {
	if !s.options.OpenSignUp {
		return user.User{}, fault.New(fault.Invalid, "Sign-up here is by invitation. Ask an owner of a workspace for a link.").On("invitation")
	}
	person, err := s.createUser(ctx, caller, input)
	if err == nil {
		_, err = s.CreateWorkspace(context.WithoutCancel(ctx), person.Caller(), firstWorkspace)
	}
	return person, err
}

func (s *Service) signUpInvited(ctx context.Context, caller auth.Caller, input SignUpInput) (user.User, error) {
	invitation, _, err := s.PreviewInvitation(ctx, input.Invitation)
	if err != nil {
		return user.User{}, err
	}
	// An address that is not valid gets its own fault below.
	if email, err := user.NormalizeEmail(input.Email); err == nil {
		if err := invitation.checkFor(email); err != nil {
			return user.User{}, err
		}
	}
	// Without the hold, sign-ups that race would each make a user before one of them spent the invitation.
	heldUntil := s.now().Add(holdFor)
	hold := bson.M{"$set": bson.M{"heldUntil": heldUntil}}
	if _, err := mongodb.UpdateOne[Invitation](ctx, s.invitations, s.usable(input.Invitation), hold, errInvalidInvitation); err != nil {
		return user.User{}, err
	}
	held := bson.M{"_id": invitation.ID, "heldUntil": heldUntil}

	// The rest ignores cancellation, or a caller who disconnects could keep both the new user and an
	// unused invitation.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), holdFor/2)
	defer cancel()
	person, err := s.createUser(ctx, caller, input)
	if err == nil {
		return person, s.join(ctx, person.Caller(), invitation, held)
	}
	// After an internal error the user may exist, so the hold stays until it expires.
	if fault.CodeOf(err) != fault.Internal {
		_, _ = s.invitations.UpdateOne(ctx, held, bson.M{"$set": bson.M{"heldUntil": time.Time{}}})
	}
	return user.User{}, err
}

func (s *Service) createUser(ctx context.Context, caller auth.Caller, input SignUpInput) (user.User, error) {
	person, err := s.options.Users.Create(ctx, caller, user.Input{Email: input.Email, Name: input.Name, Password: input.Password})
	if err == nil {
		s.record(ctx, person.Caller(), "user.signed_up", string(person.ID), nil)
	}
	return person, err
}
