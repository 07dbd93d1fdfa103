package unknown

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	storeEvery = 10 * time.Second
	// A domain keeps its most visited codes, and also the newest of the rest, which need time to gather visits.
	keptMostVisited = 300
	keptNewest      = 200
)

type document struct {
	ID        string           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace,omitempty"`
	Codes     []Code           `bson:"codes"`
	Version   int64            `bson:"version"`
	ExpiresAt time.Time        `bson:"expiresAt"`
}

// Run stores this server's counts until ctx ends.
func (c *Codes) Run(ctx context.Context, log *slog.Logger) {
	outage := mongodb.Outage{Log: log, Began: "cannot store unknown codes for now", Ended: "can store unknown codes again"}
	for {
		select {
		case <-ctx.Done():
		case <-c.pending.added:
		}
		if mongodb.Pause(ctx, storeEvery) != nil {
			return
		}
		for _, at := range c.pending.waiting() {
			outage.Report(ctx, c.store(ctx, at))
		}
	}
}

// store adds this server's counts for a domain to its document.
func (c *Codes) store(ctx context.Context, at site) error {
	added := c.pending.take(at)
	if len(added) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	for {
		was, err := mongodb.FindOne[document](ctx, c.sites, bson.M{"_id": at.id()}, nil)
		if err != nil {
			return err
		}
		now := c.opts.Now()
		next := document{at.id(), at.workspace, merge(was.Codes, added, now), was.Version + 1, now.Add(keptFor)}
		_, err = c.sites.ReplaceOne(ctx, bson.M{"_id": at.id(), "version": was.Version}, next, options.Replace().SetUpsert(true))
		if !mongo.IsDuplicateKeyError(err) { // That error means that another server wrote first.
			return fault.Wrap(err, "store unknown codes")
		}
	}
}

// merge returns the codes to keep, the most visited first.
func merge(stored []Code, added map[string]Code, now time.Time) []Code {
	all := map[string]Code{}
	for _, code := range slices.AppendSeq(slices.Clip(stored), maps.Values(added)) {
		if now.Sub(code.LastVisitAt) > keptFor {
			continue
		}
		other := all[code.Code]
		if code.Visits += other.Visits; other.LastVisitAt.After(code.LastVisitAt) {
			code.LastVisitAt = other.LastVisitAt
		}
		all[code.Code] = code
	}
	newest := func(a, b Code) int { return cmp.Or(b.LastVisitAt.Compare(a.LastVisitAt), cmp.Compare(a.Code, b.Code)) }
	mostVisited := func(a, b Code) int { return cmp.Or(cmp.Compare(b.Visits, a.Visits), newest(a, b)) }
	codes := slices.SortedFunc(maps.Values(all), mostVisited)
	if len(codes) > keptMostVisited+keptNewest {
		slices.SortFunc(codes[keptMostVisited:], newest)
		codes = codes[:keptMostVisited+keptNewest]
		slices.SortFunc(codes, mostVisited)
	}
	return codes
}
