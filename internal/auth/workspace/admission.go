package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/auth/sso"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
)

// DefaultWorkspace stands for the default workspace's id in an [Admission].
const DefaultWorkspace auth.WorkspaceID = "default"

// Admission says who may get an account by single sign-on with no invitation. The zero value admits nobody.
type Admission struct {
	// A person must be in one of the Domains, if there are any, and in one of the Groups, if there are any.
	Domains, Groups []string
	// Workspace and Role are what they join.
	Workspace auth.WorkspaceID
	Role      Role
}

// On reports whether it admits anybody.
func (a Admission) On() bool { return len(a.Domains)+len(a.Groups) > 0 }

func (a Admission) admits(person sso.Person) bool {
	domain := strings.ToLower(person.Email[strings.LastIndex(person.Email, "@")+1:])
	inDomain := len(a.Domains) == 0 || (person.Verified && slices.Contains(a.Domains, domain))
	inGroup := len(a.Groups) == 0 || slices.ContainsFunc(person.Groups, func(group string) bool { return slices.Contains(a.Groups, group) })
	return a.On() && inDomain && inGroup
}

// checkStill refuses someone who was admitted, and no longer would be.
func (a Admission) checkStill(person sso.Person) error {
	if a.On() && !a.admits(person) {
		return fault.New(fault.Forbidden, "You are no longer in a domain or group that may sign in here. Ask an admin for an invitation.")
	}
	return nil
}

// admit makes an account in the workspace of the [Admission].
func (s *Service) admit(ctx context.Context, person sso.Person) error {
	email, err := emailOf(person)
	if err != nil {
		return err
	}
	// The operator chose the admission, so it counts as an invitation of the admin key.
	offer := Invitation{Workspace: s.options.Admission.Workspace, Role: s.options.Admission.Role}
	var made user.User
	err = s.inWorkspace(ctx, offer.Workspace, func(ctx context.Context, _ Workspace) (err error) {
		if _, err := s.options.Users.WithEmail(ctx, email); fault.CodeOf(err) != fault.NotFound {
			return cmp.Or(err, errNotConnected(email))
		}
		made, err = s.options.Users.CreateSignedOn(ctx, identityOf(person, true), email, person.Name)
		if err != nil {
			return err
		}
		return s.addInvited(ctx, offer, made.ID)
	})
	if errors.Is(err, errNoWorkspace) || errors.Is(err, errDeleted) {
		return fault.New(fault.Invalid, "The workspace that newcomers join does not exist. Ask the installation's admin to correct HOPLINE_OIDC_WORKSPACE.")
	}
	if err == nil {
		s.record(ctx, made.Caller(), "user.signed_up", string(made.ID), nil)
		s.recordJoined(ctx, made.Caller(), offer)
	}
	return err
}
