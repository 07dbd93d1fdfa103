package webhook

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

var (
	errNoDelivery = fault.New(fault.NotFound, "The workspace has no delivery with this id. It may have left the log.").On("id")
	errNoPayload  = fault.New(fault.Invalid, "The event was past the account's limit of webhook payloads and was not kept. Read the link instead.").On("id")
	errDisabled   = fault.New(fault.Invalid, "The webhook is disabled. Enable it first.").On("id")
)

// Status is how far a delivery has come. The values are part of the public API.
type Status string

// The statuses.
const (
	Pending   Status = "PENDING"
	Delivered Status = "DELIVERED"
	Failed    Status = "FAILED"
)

// Delivery is one message to one endpoint. The same document is the queue entry while pending, and then the log entry.
type Delivery struct {
	// ID is the webhook-id header.
	ID        string           `bson:"_id"`
	Endpoint  string           `bson:"endpoint"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	Event     Event            `bson:"event"`
	// Payload is the request's body, in JSON. It is empty if the account had no room for it.
	Payload string `bson:"payload"`
	Status  Status `bson:"status"`
	// Attempts has the latest ones, oldest first.
	Attempts []Attempt `bson:"attempts,omitempty"`
	// DueAt is the earliest time of the next attempt. It is zero unless the delivery is pending.
	DueAt     time.Time `bson:"dueAt,omitempty"`
	CreatedAt time.Time `bson:"createdAt"`

	// Queue equals Endpoint while the delivery is pending and is unset afterwards, which keeps the senders' index small.
	Queue string `bson:"queue,omitempty"`
	// Manual marks a test event or a replay until it is tried. A user is waiting for it, so it ignores
	// [Endpoint.PausedUntil].
	Manual bool `bson:"manual,omitempty"`
	// Failures counts from the creation or the last replay.
	Failures int `bson:"failures,omitempty"`
	// Claim is a random token that is set when a sender takes the delivery. Only that sender may record the outcome.
	Claim string `bson:"claim,omitempty"`
	// ExpiresAt is when it leaves the log. It is zero while the delivery is pending.
	ExpiresAt time.Time `bson:"expiresAt,omitempty"`
	// Through is the cursor at which a batch of clicks ends.
	Through string `bson:"through,omitempty"`
}

// Attempt is one request.
type Attempt struct {
	At       time.Time     `bson:"at"`
	Duration time.Duration `bson:"duration"`
	// StatusCode is zero if there was no reply, and Error then says why.
	StatusCode int    `bson:"statusCode,omitempty"`
	Error      string `bson:"error,omitempty"`
}

// newDelivery gives the same id each time for the same key.
func (e *Endpoint) newDelivery(key string, event Event, payload string, now time.Time) *Delivery {
	sum := sha256.Sum256([]byte(e.ID + " " + key))
	return &Delivery{
		ID: "msg_" + hex.EncodeToString(sum[:16]), Endpoint: e.ID, Workspace: e.Workspace, Event: event, Payload: payload,
		Status: Pending, Queue: e.ID, DueAt: now, CreatedAt: now,
	}
}

// Deliveries returns an endpoint's log, newest first. An empty status means any. Since the log
// holds payloads, the caller must also be able to read links and statistics.
func (s *Store) Deliveries(ctx context.Context, caller auth.Caller, endpointID string, status Status, page paging.Request) (paging.Page[*Delivery], error) {
	if err := requireLogAccess(caller); err != nil {
		return paging.Page[*Delivery]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	e, err := s.Get(ctx, caller, endpointID)
	if err != nil {
		return paging.Page[*Delivery]{}, err
	}
	filter := bson.M{"endpoint": endpointID}
	if status != "" {
		filter["status"] = status
	}
	log, err := paging.Find[*Delivery](ctx, s.deliveries, filter, page)
	for _, d := range log.Items {
		d.DueAt = e.nextAttempt(d)
	}
	return log, err
}

// nextAttempt returns the earliest time at which a delivery will really be sent, or zero if none is known.
func (e *Endpoint) nextAttempt(d *Delivery) time.Time {
	switch {
	case d.Status != Pending || e.MakerLostAccess:
		return time.Time{}
	case !d.Manual && e.PausedUntil.After(d.DueAt):
		return e.PausedUntil
	default:
		return d.DueAt
	}
}

// Replay makes a delivery due now, even during a pause, under its own id and with a full set of retries.
// It needs what [Store.Deliveries] does.
func (s *Store) Replay(ctx context.Context, caller auth.Caller, deliveryID string) (*Delivery, error) {
	if err := requireLogAccess(caller); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := findOne[Delivery](ctx, s.deliveries, bson.M{"_id": deliveryID, "workspace": caller.Workspace}, errNoDelivery)
	if err != nil {
		return nil, err
	}
	if d.Payload == "" {
		return nil, errNoPayload
	}
	if _, err := s.getEnabled(ctx, caller, d.Endpoint); err != nil {
		return nil, err
	}
	d.Status, d.DueAt = Pending, s.now()
	result, err := s.deliveries.UpdateByID(ctx, d.ID, bson.M{
		"$set":   bson.M{"status": d.Status, "dueAt": d.DueAt, "queue": d.Endpoint, "manual": true},
		"$unset": bson.M{"failures": "", "claim": "", "expiresAt": ""},
	})
	if err != nil {
		return nil, fmt.Errorf("replay a delivery: %w", err)
	}
	if result.MatchedCount == 0 {
		return nil, errNoDelivery
	}
	return d, nil
}

// SendTest queues a [Test] event, which is tried once, even during a pause. Its outcome appears in the log.
func (s *Store) SendTest(ctx context.Context, caller auth.Caller, endpointID string) (*Delivery, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	e, err := s.getEnabled(ctx, caller, endpointID)
	if err != nil {
		return nil, err
	}
	now := s.now()
	payload, err := encode(Test, now, testData{WorkspaceID: e.Workspace, WebhookID: e.ID})
	if err != nil {
		return nil, err
	}
	d := e.newDelivery(rand.Text(), Test, payload, now)
	d.Manual = true
	if _, err := s.deliveries.InsertOne(ctx, d); err != nil {
		return nil, fmt.Errorf("record a test event: %w", err)
	}
	return d, nil
}

func (s *Store) getEnabled(ctx context.Context, caller auth.Caller, id string) (*Endpoint, error) {
	e, err := s.Get(ctx, caller, id)
	switch {
	case err != nil:
		return nil, err
	case e.MakerLostAccess:
		return nil, errMakerLostAccess.On("id")
	case !e.Enabled():
		return nil, errDisabled
	default:
		return e, nil
	}
}

// requireLogAccess needs every read scope, since the log may hold events that the endpoint no longer subscribes to.
func requireLogAccess(caller auth.Caller) error {
	if err := caller.Require(auth.Manage); err != nil {
		return err
	}
	return requireReadScopes(caller, Clicks)
}

// Backlog counts the installation's pending deliveries.
func (s *Store) Backlog(ctx context.Context) (int64, error) {
	count, err := s.deliveries.CountDocuments(ctx, bson.M{"queue": bson.M{"$gt": ""}})
	return count, fault.Wrap(err, "count pending deliveries")
}

// Attempts counts this process's requests, by whether the endpoint accepted them.
func (s *Store) Attempts() (accepted, refused int64) { return s.accepted.Load(), s.refused.Load() }
