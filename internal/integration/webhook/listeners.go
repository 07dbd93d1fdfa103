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

// listenerLag is how long a server may go by its belief that a workspace does not listen.
const listenerLag = 250 * time.Millisecond

// Listeners knows which workspaces want to hear of new links. It stands apart from [Store],
// which needs the link store that needs this.
type Listeners struct {
	endpoints *mongo.Collection
	known     *memo.Cache[belief]
}

type belief struct {
	listening bool
	asOf      time.Time
}

// NewListeners does no I/O.
func NewListeners(db *mongo.Database) *Listeners {
	return &Listeners{endpoints: db.Collection(endpointsName), known: memo.New(memo.Options[belief]{Size: 10_000, Life: listenerLag})}
}

// Listening is for the link store's option of that name. It asks MongoDB about a workspace at most
// four times a second. In doubt it says yes, which costs a write, where a wrong no would lose an event.
func (l *Listeners) Listening(ctx context.Context, workspace auth.WorkspaceID) bool {
	b, err := l.known.Load(ctx, string(workspace), func(ctx context.Context) (belief, error) {
		ctx, cancel := context.WithTimeout(ctx, listenerLag)
		defer cancel()
		began := time.Now()
		found, err := mongodb.FindAll[*Endpoint](ctx, l.endpoints, bson.M{"workspace": workspace})
		b := belief{asOf: began}
		for _, e := range found {
			b.listening = b.listening || e.wants(LinkCreated)
		}
		return b, err
	})
	return err != nil || b.listening || time.Since(b.asOf) > listenerLag
}

// awaitListeners holds back the answer to a change until every server must know of it,
// so that no link made after the answer goes unreported.
func awaitListeners(ctx context.Context, e *Endpoint) {
	if e.wants(LinkCreated) {
		_ = mongodb.Pause(ctx, listenerLag) // The change stands, even if its caller has left.
	}
}
