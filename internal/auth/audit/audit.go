// Package audit records who changed what, in each workspace and in the installation.
//
// Entries hold no secret and no network address, and only an erasure changes one. An entry is written after its
// change: if MongoDB fails between the two, the change stands and the entry goes to the process's log.
package audit

import (
	"context"
	"log/slog"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const (
	// entries shards on hashed workspace and createdAt.
	entries = "audit"
	// writeTimeout bounds a write that outlives its request.
	writeTimeout = 3 * time.Second
)

// Schema holds the entries.
var Schema = mongodb.Schema{Name: "audit", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: entries, Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("workspace", "-createdAt", "-_id")},
	}}),
}, ShardKeys: mongodb.ShardKeys{entries: mongodb.Hashed("workspace", "createdAt")}}

// Action names a kind of change as "subject.verb", such as "key.created". The package that makes
// the change declares it.
type Action string

// Event is a change to record.
type Event struct {
	// Workspace is the workspace whose log gets the event. It is empty for the installation's log.
	Workspace auth.WorkspaceID `bson:"workspace"`
	Action    Action           `bson:"action"`
	// Target is the id of what was changed.
	Target string `bson:"target"`
	// Details has keys that the program chose. Only the values may be users' text.
	Details map[string]string `bson:"details,omitempty"`
}

// Entry is a recorded [Event].
type Entry struct {
	Event `bson:",inline"`

	ID string `bson:"_id"`
	// Actor is the caller's ID. It is empty for a command run on the server.
	Actor string `bson:"actor"`
	// ActorName is the user's e-mail address or the key's name, as it was then.
	ActorName string    `bson:"actorName"`
	At        time.Time `bson:"createdAt"`
}

// Log is the record of changes. It is safe for concurrent use.
type Log struct {
	entries *mongo.Collection
	logger  *slog.Logger
	now     func() time.Time
}

// New returns the log that is kept in db.
func New(db *mongo.Database, logger *slog.Logger, now func() time.Time) *Log {
	return &Log{entries: db.Collection(entries), logger: logger, now: now}
}

// Record notes a change that the caller has made. It returns no error, since the change stands
// whatever happens here, and it goes on when the caller disconnects.
func (l *Log) Record(ctx context.Context, caller auth.Caller, event Event) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	// An ObjectID counts up, which keeps the order of a process's entries within a millisecond.
	entry := Entry{Event: event, ID: bson.NewObjectID().Hex(), Actor: caller.ID, ActorName: caller.Name, At: l.now()}
	if _, err := l.entries.InsertOne(ctx, entry); err != nil {
		l.logger.ErrorContext(ctx, "audit entry not stored", "error", err, "actor", caller.ID,
			"workspace", event.Workspace, "action", event.Action, "target", event.Target, "details", event.Details)
	}
}

// Add stores entries that already have IDs, and skips those that are already stored, so a job can
// safely retry it.
func (l *Log) Add(ctx context.Context, batch []Entry) error {
	_, err := l.entries.InsertMany(ctx, batch, options.InsertMany().SetOrdered(false))
	_, err = mongodb.Duplicates(err)
	return fault.Wrap(err, "add to the audit log")
}

// OfWorkspace lists the entries of the caller's workspace, newest first. It needs [auth.Manage].
func (l *Log) OfWorkspace(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[Entry], error) {
	if err := caller.Require(auth.Manage); err != nil {
		return paging.Page[Entry]{}, err
	}
	return paging.Find[Entry](ctx, l.entries, bson.M{"workspace": caller.Workspace}, page)
}

// OfInstallation lists the entries that belong to no workspace, newest first. It needs [auth.Admin].
func (l *Log) OfInstallation(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[Entry], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Entry]{}, err
	}
	return paging.Find[Entry](ctx, l.entries, bson.M{"workspace": ""}, page)
}
