package link

import (
	"context"
	"fmt"
	"time"

	"hopline/internal/auth"
)

// EventKind says what happened to a link. The values are part of the public API.
type EventKind string

// The kinds. One write can be of several, as when an edit also gets the link blocked.
const (
	// EventCreated is relayed only for the workspaces that a consumer listens to.
	EventCreated   EventKind = "CREATED"
	EventUpdated   EventKind = "UPDATED"
	EventDeleted   EventKind = "DELETED"
	EventRecovered EventKind = "RECOVERED"
	EventExpired   EventKind = "EXPIRED"
	EventBlocked   EventKind = "BLOCKED"
	EventUnblocked EventKind = "UNBLOCKED"
	EventBroken    EventKind = "BROKEN"

	// EventErased has the relay erase the link's history. No consumer gets it.
	EventErased EventKind = "ERASED"
)

// Actor is who changed a link. It is zero for the installation: its jobs and its moderation.
type Actor struct {
	// ID is the caller's, and Name the user's e-mail address or the key's name as it was then.
	ID   string `bson:"id,omitempty"`
	Name string `bson:"name,omitempty"`
}

// IsZero reports whether the actor is the installation.
func (a Actor) IsZero() bool { return a == Actor{} }

// ActorOf returns the caller as the author of a change.
func ActorOf(caller auth.Caller) Actor { return Actor{ID: caller.ID, Name: caller.Name} }

// Event is something that happened to a link.
type Event struct {
	Kind EventKind
	At   time.Time
	By   Actor
	// Fields names what an [EventUpdated] changed, as the API does.
	Fields []string
	// FormerTags are the link's tags before an [EventUpdated].
	FormerTags []string
	// Link is the link as the event left it, and for [EventDeleted] as it last was.
	// Its Revision is the event's.
	Link *Link
	// ShortURLs has the address of each of the link's codes.
	ShortURLs []string
	// Quiet marks a change by an import. Caches must hear of it, and people and partners must not.
	Quiet bool
}

// ID is the same each time that the event is delivered, and no other event has it.
// The time is part of it because revisions repeat after a backup is restored.
func (e Event) ID() string {
	return fmt.Sprintf("%s_%d_%s_%d", e.Link.ID.Public(), e.Link.Revision, e.Kind, e.At.UnixMilli())
}

// Consumer takes a batch of events, each link's in order. After an error or a crash every consumer
// gets them again, and no later ones come first. So a consumer only records in MongoDB what it
// has to do, in a way that is harmless to repeat, and leaves the network to a job of its own.
type Consumer func(ctx context.Context, events []Event) error
