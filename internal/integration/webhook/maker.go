package webhook

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// takeoverWait is how long a delivery waits for an endpoint to be taken over. It bounds the queue
// of an endpoint that nobody takes.
const takeoverWait = 30 * 24 * time.Hour

var errMakerLostAccess = fault.New(fault.Invalid,
	"The user or API key that made this webhook no longer manages the workspace. Check its URL, and take it over.")

// Maker is the caller who chose an endpoint's URL, or who took the endpoint over. Events are sent
// on their authority, and so only while they manage the workspace.
type Maker struct {
	// ID is the caller's, and Name the user's e-mail address or the key's name as it was then.
	ID   string `bson:"id"`
	Name string `bson:"name"`
	// User is the person who called, or who made the calling key. It is empty for the admin key and its keys.
	User  auth.UserID `bson:"user,omitempty"`
	Since time.Time   `bson:"since"`
}

func (s *Store) makerOf(caller auth.Caller) Maker {
	return Maker{ID: caller.ID, Name: caller.Name, User: cmp.Or(caller.User, caller.KeyMaker), Since: s.now()}
}

// checkMaker sets e.MakerLostAccess. An endpoint whose maker is not known goes on working.
func (s *Store) checkMaker(ctx context.Context, e *Endpoint) error {
	if e.Maker.ID == "" {
		return nil
	}
	err := s.opts.Recheck(ctx, e.Workspace, e.Maker.ID, e.Maker.Since, auth.Manage)
	if e.MakerLostAccess = errors.Is(err, auth.ErrLapsed); e.MakerLostAccess {
		return nil
	}
	return err
}

// TakeOver makes the caller an endpoint's maker, and needs what [Store.Create] does. The deliveries
// that have waited for that are then sent.
func (s *Store) TakeOver(ctx context.Context, caller auth.Caller, id string) (*Endpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	e, err := s.updateEndpoint(ctx, caller, id, func(e *Endpoint) (bson.M, error) {
		e.Maker, e.MakerLostAccess = s.makerOf(caller), false
		return bson.M{"maker": e.Maker}, requireReadScopes(caller, e.Events...)
	})
	if err != nil {
		return nil, err
	}
	s.recordAudit(ctx, caller, "webhook.taken_over", e)
	return e, nil
}
