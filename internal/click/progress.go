package click

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

const (
	reportEvery = time.Second
	// unreachableAfter is how long a server that has stopped reporting holds back [Inbox.FoldedThrough].
	unreachableAfter = 10 * time.Second
)

// FoldedThrough returns a time before which every click has been folded,
// except those of a server that cannot reach MongoDB.
func (in *Inbox) FoldedThrough(ctx context.Context) (time.Time, error) {
	through := in.now()
	// Clicks move from the servers to the inbox. Reading the servers first means that none is missed in between.
	servers, err := mongodb.FindAll[struct {
		StoredThrough time.Time `bson:"storedThrough"`
	}](ctx, in.servers, bson.M{"seenAt": bson.M{"$gt": through.Add(-unreachableAfter)}})
	if err != nil {
		return time.Time{}, err
	}
	for _, server := range servers {
		if server.StoredThrough.Before(through) {
			through = server.StoredThrough
		}
	}
	oldest, err := in.Oldest(ctx)
	if err != nil {
		return time.Time{}, err
	}
	if !oldest.IsZero() && !oldest.After(through) {
		through = oldest.Add(-time.Millisecond)
	}
	return through, nil
}

// report records that the inbox has every click that the server saw before storedThrough.
func (in *Inbox) report(ctx context.Context, server string, storedThrough time.Time) error {
	_, err := in.servers.UpdateByID(ctx, server,
		bson.M{"$set": bson.M{"storedThrough": storedThrough, "seenAt": in.now()}},
		options.UpdateOne().SetUpsert(true))
	if err != nil {
		return fmt.Errorf("report to MongoDB: %w", err)
	}
	return nil
}

// unregister removes the progress of a server that has no clicks left. If that fails, the entry is
// ignored after unreachableAfter.
func (in *Inbox) unregister(ctx context.Context, server string) {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	_, _ = in.servers.DeleteOne(ctx, bson.M{"_id": server})
}
