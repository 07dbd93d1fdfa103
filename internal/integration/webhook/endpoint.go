package webhook

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

var errNoEndpoint = fault.New(fault.NotFound, "The workspace has no webhook with this id. It may have been deleted.").On("id")

// Reason says why an endpoint is disabled. The values are part of the public API.
type Reason string

// The reasons.
const (
	// Manual means that a caller disabled it.
	Manual Reason = "MANUAL"
	// Gone means that it answered 410.
	Gone Reason = "GONE"
	// Failing means that it accepted nothing for three days.
	Failing Reason = "FAILING"
	// MakerLostAccess means that its [Maker] no longer manages the workspace. It is never stored.
	MakerLostAccess Reason = "MAKER_LOST_ACCESS"
)

// Endpoint is a URL that is sent some of a workspace's events.
type Endpoint struct {
	ID          string           `bson:"_id"`
	Workspace   auth.WorkspaceID `bson:"workspace"`
	URL         string           `bson:"url"`
	Description string           `bson:"description,omitempty"`
	Events      []Event          `bson:"events"`
	Narrowing   `bson:",inline"`
	// Maker is zero for an old endpoint of which the audit log had no entry.
	Maker Maker `bson:"maker,omitempty"`
	// MakerLostAccess is computed at each read. While it is true, deliveries are stored but not sent.
	MakerLostAccess bool `bson:"-"`
	// Disabled is empty for an endpoint that is enabled.
	Disabled Reason `bson:"disabled,omitempty"`
	// FailingSince is when the present run of failures began, and zero after a success.
	FailingSince time.Time `bson:"failingSince,omitempty"`
	// PausedUntil is when the endpoint's latest Retry-After ends.
	PausedUntil time.Time `bson:"pausedUntil,omitempty"`
	CreatedAt   time.Time `bson:"createdAt"`
	UpdatedAt   time.Time `bson:"updatedAt"`

	// Revision rises with each change of the settings or the secrets.
	Revision int64 `bson:"revision"`
	// FailedAt is the latest failure, to the hour.
	FailedAt time.Time `bson:"failedAt,omitempty"`
	// Secrets has the current secret first. The APIs must not show them.
	Secrets []secret     `bson:"secrets"`
	Feed    feedPosition `bson:"feed"`
}

// Enabled reports whether the endpoint's events are recorded for it.
func (e *Endpoint) Enabled() bool { return e.Disabled == "" }

// Stopped returns why nothing is sent to the endpoint, or "" if its events are.
func (e *Endpoint) Stopped() Reason {
	if e.Enabled() && e.MakerLostAccess {
		return MakerLostAccess
	}
	return e.Disabled
}

func (e *Endpoint) wants(event Event) bool { return e.Enabled() && slices.Contains(e.Events, event) }

// Get returns an endpoint. Another workspace's is NOT_FOUND. Like every call, it needs [auth.Manage].
func (s *Store) Get(ctx context.Context, caller auth.Caller, id string) (*Endpoint, error) {
	if err := caller.Require(auth.Manage); err != nil {
		return nil, err
	}
	e, err := findOne[Endpoint](ctx, s.endpoints, bson.M{"_id": id, "workspace": caller.Workspace}, errNoEndpoint)
	if err != nil {
		return nil, err
	}
	return e, s.checkMaker(ctx, e)
}

// List returns the workspace's endpoints, newest first.
func (s *Store) List(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[*Endpoint], error) {
	if err := caller.Require(auth.Manage); err != nil {
		return paging.Page[*Endpoint]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	found, err := paging.Find[*Endpoint](ctx, s.endpoints, bson.M{"workspace": caller.Workspace}, page)
	for _, e := range found.Items {
		if err := s.checkMaker(ctx, e); err != nil {
			return found, err
		}
	}
	return found, err
}

// requireReadScopes keeps a key that can only manage from reading links or clicks through a webhook.
func requireReadScopes(caller auth.Caller, events ...Event) error {
	if err := caller.Require(auth.ReadLinks); err != nil || !slices.Contains(events, Clicks) && !slices.Contains(events, ConversionRecorded) {
		return err
	}
	return caller.Require(auth.ReadStats)
}

func findOne[T any](ctx context.Context, from *mongo.Collection, filter bson.M, missing error) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	return mongodb.FindOne[*T](ctx, from, filter, missing)
}
