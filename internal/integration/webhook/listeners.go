package webhook

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/platform/memo"
	"hopline/internal/platform/mongodb"
)

// listenerLag is how long a server may cache the answer that a workspace has no endpoint for [LinkCreated].
const listenerLag = 250 * time.Millisecond

// Listeners reports which workspaces subscribe to [LinkCreated]. It is separate from [Store] to break
// a cycle: the link store depends on Listeners, and Store depends on the link store.
type Listeners struct {
	endpoints *mongo.Collection
	known     *memo.Cache[listenerState]
}

type listenerState struct {
	listening bool
	asOf      time.Time
}

// NewListeners does no I/O.
func NewListeners(db *mongo.Database) *Listeners {
	return &Listeners{endpoints: db.Collection(endpointsName), known: memo.New(memo.Options[listenerState]{Size: 10_000, TTL: listenerLag})}
}

// Listening reports whether a workspace subscribes to [LinkCreated], from a short-lived cache. On an
// error it returns true, because a wrong true only costs a write and a wrong false would lose an event.
func (l *Listeners) Listening(ctx context.Context, workspace auth.WorkspaceID) bool {
	b, err := l.known.Load(ctx, string(workspace), func(ctx context.Context) (listenerState, error) {
		ctx, cancel := context.WithTimeout(ctx, listenerLag)
		defer cancel()
		began := time.Now()
		found, err := mongodb.FindAll[*Endpoint](ctx, l.endpoints, bson.M{"workspace": workspace})
		b := listenerState{asOf: began}
		for _, e := range found {
			b.listening = b.listening || e.wants(LinkCreated)
		}
		return b, err
	})
	return err != nil || b.listening || time.Since(b.asOf) > listenerLag
}

// awaitListeners delays the reply to a change until every server's cached answer has expired, so that
// each link created after the reply is reported.
func awaitListeners(ctx context.Context, e *Endpoint) {
	if e.wants(LinkCreated) {
		_ = mongodb.Pause(ctx, listenerLag) // The change is stored, even if the caller has disconnected.
	}
}
