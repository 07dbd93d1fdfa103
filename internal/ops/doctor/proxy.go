package doctor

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
)

// NoticesCollection holds what servers have noticed, in one document for each kind of notice. It
// stays unsharded and needs no index, so it is in no schema.
const NoticesCollection = "notices"

const (
	untrustedProxyID = "untrustedProxy"
	// recordEvery bounds how often one server writes.
	recordEvery = time.Minute
	// noticeTTL is how long a notice is shown after its cause was last seen.
	noticeTTL = 24 * time.Hour
)

// Proxies remembers when any server last ignored the forwarded headers of a private peer. It keeps
// only the time, since that peer may be a visitor.
type Proxies struct {
	notices *mongo.Collection
	now     func() time.Time
}

// NewProxies does no I/O.
func NewProxies(db *mongo.Database, now func() time.Time) *Proxies {
	return &Proxies{notices: db.Collection(NoticesCollection), now: now}
}

// Record stores the times that arrive on seen, until ctx ends.
func (p *Proxies) Record(ctx context.Context, seen <-chan time.Time, log *slog.Logger) {
	outage := mongodb.Outage{Log: log, Began: "cannot record an untrusted proxy for now", Ended: "can record an untrusted proxy again"}
	for {
		select {
		case <-ctx.Done():
			return
		case at := <-seen:
			// A failure needs no retry, since the proxy's next request is noticed too.
			outage.Report(ctx, p.store(ctx, at))
			_ = mongodb.Pause(ctx, recordEvery)
		}
	}
}

func (p *Proxies) store(ctx context.Context, at time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	_, err := p.notices.UpdateByID(ctx, untrustedProxyID, bson.M{"$max": bson.M{"seenAt": at}}, options.UpdateOne().SetUpsert(true))
	return fault.Wrap(err, "write to %s", NoticesCollection)
}

// UntrustedSeenAt tells an admin of the installation when an untrusted proxy was last seen, to about
// a minute. It returns the zero time if there has been none for a day.
func (p *Proxies) UntrustedSeenAt(ctx context.Context, caller auth.Caller) (time.Time, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return time.Time{}, err
	}
	return p.seenAt(ctx)
}

func (p *Proxies) seenAt(ctx context.Context) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	found, err := mongodb.FindOne[struct {
		SeenAt time.Time `bson:"seenAt"`
	}](ctx, p.notices, bson.M{"_id": untrustedProxyID, "seenAt": bson.M{"$gt": p.now().Add(-noticeTTL)}}, nil)
	return found.SeenAt, err
}

func (r *Report) proxies(ctx context.Context, p *Proxies) error {
	at, err := p.seenAt(ctx)
	if !at.IsZero() {
		r.Warn("Proxy", "a server ignored forwarded headers from a private peer, last at "+at.UTC().Format(time.RFC3339)+", so its visitors counted as one",
			"Add the proxy's address, or `private`, to HOPLINE_TRUSTED_PROXIES, and have it send X-Forwarded-For. This warning ends a day after the last such request.")
	}
	return err
}
