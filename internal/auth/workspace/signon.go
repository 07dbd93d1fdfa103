package workspace

import (
	"cmp"
	"context"
	"errors"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/sso"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
)

var errNotAdmitted = fault.New(fault.Forbidden,
	"You have no account here. Ask an owner of a workspace for an invitation. If you have an account with a password, sign in with that, and connect it on its page.")

// PrepareSignOn checks what a sign-on is for, before the browser goes to the provider. With connect, it is
// to connect the account of the caller, who must pass [user.Users.Confirm] with the password.
func (s *Service) PrepareSignOn(ctx context.Context, caller auth.Caller, intent sso.Intent, connect bool, password string) (_ sso.Intent, err error) {
	switch {
	case connect && intent.Invitation != "":
		err = fault.New(fault.Invalid, "Connect the account first, and then accept the invitation.").On("invitation")
	case connect:
		intent.Session, err = caller.Session, s.options.Users.Confirm(ctx, caller, password)
	case intent.Invitation != "":
		var invitation Invitation
		invitation, _, err = s.PreviewInvitation(ctx, intent.Invitation)
		intent.Next = cmp.Or(intent.Next, "/?workspace="+string(invitation.Workspace))
	}
	return intent, err
}

// SignOn signs in someone whom the provider has vouched for. If their identity has no account, they need
// an invitation, the [Admission], or the session of an account that asked to be connected.
func (s *Service) SignOn(ctx context.Context, caller auth.Caller, result sso.Result) (user.SignedOn, error) {
	if err := s.options.Users.SpendSignOn(ctx, result.State); err != nil {
		return user.SignedOn{}, err
	}
	identity := identityOf(result.Person, false)
	if result.Intent.Session != "" {
		// The session that asked goes on, so the result has no new one.
		return user.SignedOn{}, s.options.Users.Connect(ctx, result.Intent.Session, identity)
	}
	known, err := s.options.Users.WithSignOn(ctx, identity)
	switch admission := s.options.Admission; {
	case err != nil:
	case result.Intent.Invitation != "":
		err = s.signOnInvited(ctx, result.Person, known, result.Intent.Invitation)
	case known == nil && admission.admits(result.Person):
		err = s.admit(ctx, result.Person)
	case known == nil:
		err = errNotAdmitted
	case known.SignOn.Admitted:
		err = admission.checkStill(result.Person)
	}
	if err != nil {
		return user.SignedOn{}, err
	}
	return s.options.Users.StartSignedOn(ctx, caller, identity)
}

// signOnInvited spends an invitation on the person's account, which is known unless that is nil. Someone
// who is a member already keeps their role.
func (s *Service) signOnInvited(ctx context.Context, person sso.Person, known *user.User, token string) error {
	invitation, _, err := s.PreviewInvitation(ctx, token)
	if err != nil {
		return err
	}
	var account user.User
	var action audit.Action
	var joined bool
	err = s.inWorkspace(ctx, invitation.Workspace, func(ctx context.Context, _ Workspace) (err error) {
		if err := s.deleteInvitation(ctx, s.usable(token), errInvalidInvitation); err != nil {
			return err
		}
		if account, action, err = s.accountOfInvited(ctx, person, known, invitation); err != nil {
			return err
		}
		_, err = s.member(ctx, invitation.Workspace, account.ID, errNoMember)
		if joined = errors.Is(err, errNoMember); !joined {
			return err
		}
		return s.addInvited(ctx, invitation, account.ID)
	})
	if err != nil {
		return err
	}
	if action != "" {
		s.record(ctx, account.Caller(), action, string(account.ID), nil)
	}
	if joined {
		s.recordJoined(ctx, account.Caller(), invitation)
	}
	return nil
}

// accountOfInvited returns the account that accepts an invitation. If it had to make or connect one, it
// also returns the action that says so.
func (s *Service) accountOfInvited(ctx context.Context, person sso.Person, known *user.User, invitation Invitation) (user.User, audit.Action, error) {
	byAdmin, err := s.isAdmin(ctx, invitation.Maker)
	if err != nil {
		return user.User{}, "", err
	}
	byAdmin = byAdmin && invitation.Key == "" // An admin's API key has none of an admin's rights.
	identity := identityOf(person, false)
	if known != nil {
		// Anyone who owns a workspace could invite themselves, which must not free them from the admission.
		vouched := byAdmin || (invitation.Workspace == s.options.Admission.Workspace && invitation.Maker != known.ID)
		if identity.Admitted = known.SignOn.Admitted && !vouched; identity.Admitted {
			err = s.options.Admission.checkStill(person)
		}
		if err := cmp.Or(known.CheckActive(), err, invitation.checkFor(known.Email)); err != nil {
			return user.User{}, "", err
		}
		return *known, "", s.options.Users.ConnectInvited(ctx, *known, identity)
	}
	email, err := emailOf(person)
	if err = cmp.Or(err, invitation.checkFor(email)); err != nil {
		return user.User{}, "", err
	}
	existing, err := s.options.Users.WithEmail(ctx, email)
	if fault.CodeOf(err) == fault.NotFound {
		made, err := s.options.Users.CreateSignedOn(ctx, identity, email, person.Name)
		return made, "user.signed_up", err
	}
	if err == nil {
		err = checkConnects(invitation, person, existing, byAdmin)
	}
	if err != nil {
		return user.User{}, "", err
	}
	return existing, "user.sign_on_connected", s.options.Users.ConnectInvited(ctx, existing, identity)
}

// checkConnects refuses to hand an existing account to a new identity, unless the invitation names its
// address and something shows that the address is this person's. Any owner can invite any address, and
// some providers let people choose their own, so those two together show nothing.
func checkConnects(invitation Invitation, person sso.Person, existing user.User, byAdmin bool) error {
	// An account with another identity at this provider is another person's, whose address was given out again.
	taken := existing.SignOn != nil && existing.SignOn.Issuer == person.Issuer
	switch shown := byAdmin || invitation.Mailed || person.Verified; {
	case taken, existing.Admin, existing.SecondFactor:
		return fault.New(fault.Forbidden, "The account with the address %s is not connected to you at the provider, and only its owner can change that. "+
			"Sign in to it another way, and connect it on its page.", existing.Email)
	case invitation.Email == "", !shown:
		return errNotConnected(existing.Email)
	default:
		return existing.CheckActive()
	}
}

func identityOf(person sso.Person, admitted bool) user.SignOn {
	email, _ := user.NormalizeEmail(person.Email) // Only a new account needs one.
	return user.SignOn{Issuer: person.Issuer, Subject: person.Subject, Email: email, Admitted: admitted}
}

func errNotConnected(email string) error {
	return fault.New(fault.Forbidden, "An account here has the address %s, and is not connected to you at the provider. "+
		"Sign in to it another way and connect it on its page, or ask an admin for an invitation to that address.", email)
}

func emailOf(person sso.Person) (string, error) {
	email, err := user.NormalizeEmail(person.Email)
	if err != nil {
		return "", fault.New(fault.Invalid, "The provider gave no e-mail address for you, and an account needs one. Ask its admin to send the claim \"email\".")
	}
	return email, nil
}
