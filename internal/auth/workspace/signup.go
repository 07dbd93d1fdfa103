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
	// holdFor is how long a sign-up that died keeps its invitation from another try.
	holdFor = time.Minute
)

// SignUpInput describes a new user.
type SignUpInput struct {
	Email, Name, Password string
	// Invitation is the token of an invitation link. It may be empty where sign-up is open.
	Invitation string
}

// AllowsSignUp reports whether people may sign up with no invitation.
func (a *Accounts) AllowsSignUp() bool { return a.options.OpenSignUp }

// SignUp makes a user and signs them in. They join the invitation's workspace, or get one of
// their own if they have no invitation. A refused sign-up leaves the invitation unused.
func (a *Accounts) SignUp(ctx context.Context, caller auth.Caller, input SignUpInput) (user.Session, error) {
	signUp := a.signUpInvited
	if input.Invitation == "" {
		signUp = a.signUpAlone
	}
	person, err := signUp(ctx, caller, input)
	if err != nil {
		return user.Session{}, err
	}
	return a.options.Users.StartSession(ctx, person.ID)
}

func (a *Accounts) signUpAlone(ctx context.Context, caller auth.Caller, input SignUpInput) (user.User, error) {
	if !a.AllowsSignUp() {
		return user.User{}, fault.New(fault.Invalid, "Sign-up here is by invitation. Ask an owner of a workspace for a link.").On("invitation")
	}
	person, err := a.createUser(ctx, caller, input)
	if err == nil {
		_, err = a.CreateWorkspace(context.WithoutCancel(ctx), callerOf(person), firstWorkspace)
	}
	return person, err
}

func (a *Accounts) signUpInvited(ctx context.Context, caller auth.Caller, input SignUpInput) (user.User, error) {
	invitation, _, err := a.PreviewInvitation(ctx, input.Invitation)
	if err != nil {
		return user.User{}, err
	}
	// Without the hold, sign-ups that race would each make a user before one of them spent the invitation.
	heldUntil := a.now().Add(holdFor)
	hold := bson.M{"$set": bson.M{"heldUntil": heldUntil}}
	if _, err := mongodb.UpdateOne[Invitation](ctx, a.invitations, a.usable(input.Invitation), hold, errDeadInvitation); err != nil {
		return user.User{}, err
	}
	held := bson.M{"_id": invitation.ID, "heldUntil": heldUntil}

	// A caller who hangs up now must not be left with a user and an invitation that is still good.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), holdFor/2)
	defer cancel()
	person, err := a.createUser(ctx, caller, input)
	if err == nil {
		return person, a.join(ctx, callerOf(person), invitation, held)
	}
	// After any other error the user may exist. A hold that is not released runs out.
	if fault.CodeOf(err) != fault.Internal {
		_, _ = a.invitations.UpdateOne(ctx, held, bson.M{"$set": bson.M{"heldUntil": time.Time{}}})
	}
	return user.User{}, err
}

func (a *Accounts) createUser(ctx context.Context, caller auth.Caller, input SignUpInput) (user.User, error) {
	person, err := a.options.Users.Create(ctx, caller, user.Input{Email: input.Email, Name: input.Name, Password: input.Password})
	if err == nil {
		a.record(ctx, callerOf(person), "user.signed_up", string(person.ID), nil)
	}
	return person, err
}
