package workspace

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
)

// Demo returns the person's workspace for made-up data, which the first call makes with that name and age,
// and a caller who acts for them in it with no quota. It serves a command, and does not authorise.
func (s *Service) Demo(ctx context.Context, person user.User, name string, age time.Duration) (demo Workspace, caller auth.Caller, err error) {
	if err := person.CheckActive(); err != nil {
		return demo, caller, err
	}
	id, err := s.builtIn(ctx, "demoWorkspace "+string(person.ID), age, bson.M{"name": name})
	if err != nil {
		return demo, caller, err
	}
	err = s.inWorkspace(ctx, id, func(ctx context.Context, found Workspace) error {
		if demo = found; demo.Suspended {
			return auth.ErrSuspended
		}
		if _, err := s.member(ctx, id, person.ID, errNoMember); !errors.Is(err, errNoMember) {
			return err
		}
		return s.addMember(ctx, id, person.ID, Owner)
	})
	if errors.Is(err, errDeleted) {
		err = fault.New(fault.Invalid, "That user's demo workspace is deleted. Recover or erase it first.")
	}
	if err != nil {
		return demo, caller, err
	}
	caller = person.Caller()
	caller.Workspace, caller.Scopes = id, Owner.scopes()
	return demo, caller, nil
}
