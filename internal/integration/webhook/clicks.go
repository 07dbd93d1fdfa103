package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/platform/wake"
)

const (
	endpointsPage = 500
	// A batch ends with the feed's page, or with the click that takes it to batchBytes.
	batchBytes = 512 << 10
	maxBatchKB = 600
	// maxBatchesPerRun and the parallel feedReaders keep one busy workspace from delaying the others.
	maxBatchesPerRun = 50
	feedReaders      = 4
)

// feedPosition is how far an endpoint has read its workspace's click feed.
type feedPosition struct {
	Cursor string `bson:"cursor,omitempty"`
	// Length is the stream's length when the endpoint last caught up. Until the length changes, there is nothing to read.
	Length int64 `bson:"length,omitempty"`
}

// ClickJob returns the job "webhook-clicks". It cuts new clicks into batches, each click in
// exactly one for each endpoint, and records their deliveries.
func (s *Store) ClickJob() queue.Job {
	return queue.Periodic("webhook-clicks", time.Second, func(ctx context.Context) error {
		var readers errgroup.Group
		readers.SetLimit(feedReaders)
		for after := ""; ; {
			page, err := mongodb.FindAll[*Endpoint](ctx, s.endpoints, bson.M{"events": Clicks, "_id": bson.M{"$gt": after}},
				options.Find().SetSort(mongodb.Keys("_id")).SetLimit(endpointsPage))
			if err != nil || len(page) == 0 {
				return err
			}
			heads, err := s.headsOf(ctx, page)
			if err != nil {
				return err
			}
			for _, e := range page {
				if head := heads[ledger.OfWorkspace(e.Workspace)]; e.Enabled() && head != nil && head.Length != e.Feed.Length {
					readers.Go(func() error {
						// The error is only logged, so that one endpoint's failure does not stop the others.
						if err := s.catchUp(ctx, e, head.Length); err != nil && ctx.Err() == nil {
							s.opts.Logger.ErrorContext(ctx, "clicks not batched", "webhook", e.ID, "error", err)
						}
						return nil
					})
				}
			}
			if err := readers.Wait(); err != nil || len(page) < endpointsPage {
				return err
			}
			after = page[len(page)-1].ID
		}
	}, ledger.Rounds, wake.Topic{Collection: endpointsName})
}

// headsOf returns the head of each workspace's click stream. It reads a snapshot, so that no head is ahead of the feed.
func (s *Store) headsOf(ctx context.Context, endpoints []*Endpoint) (heads map[ledger.Stream]*ledger.Head, err error) {
	streams := sliceutil.Map(endpoints, func(e *Endpoint) ledger.Stream { return ledger.OfWorkspace(e.Workspace) })
	err = s.opts.Ledger.Snapshot(ctx, func(ctx context.Context) error {
		heads, err = s.opts.Ledger.HeadsWithoutTails(ctx, streams)
		return err
	})
	return heads, err
}

func (s *Store) catchUp(ctx context.Context, e *Endpoint, length int64) error {
	payloadLimit, err := s.payloadLimit(ctx, e, "clicks")
	if err != nil {
		return err
	}
	for range maxBatchesPerRun {
		// Reserve enough of the limit for the largest batch. If that fails, the clicks wait in the feed.
		charge, refusal := s.opts.Limiter.Take(ctx, maxBatchKB, payloadLimit)
		if refusal != nil {
			return nil //nolint:nilerr // Waiting is no failure.
		}
		through, more, stored, err := s.recordBatch(ctx, e)
		charge.Refund(ctx, maxBatchKB-stored)
		if err != nil {
			return err
		}
		next := feedPosition{Cursor: through}
		if !more {
			next.Length = length
		}
		moved, err := s.endpoints.UpdateOne(ctx, bson.M{"_id": e.ID, "feed.cursor": e.Feed.Cursor}, bson.M{"$set": bson.M{"feed": next}})
		if err != nil {
			return fmt.Errorf("move a webhook on in the click feed: %w", err)
		}
		if !more || moved.MatchedCount == 0 {
			return nil
		}
		e.Feed = next
	}
	return nil
}

// recordBatch records the delivery of the clicks that follow the endpoint's cursor, and returns where they
// end and how many kilobytes it stored.
func (s *Store) recordBatch(ctx context.Context, e *Endpoint) (through string, more bool, stored int, err error) {
	began := s.now()
	page, err := s.readFeed(ctx, e.Workspace, e.Feed.Cursor, stats.MaxFeedPage)
	if fault.CodeOf(err) == fault.PastRetention {
		s.opts.Logger.WarnContext(ctx, "retention removed clicks before a webhook was sent them", "webhook", e.ID)
		page, err = s.readFeed(ctx, e.Workspace, "", stats.MaxFeedPage)
	}
	if err == nil {
		err = s.keepTagged(ctx, e, page, began)
	}
	if err != nil {
		return "", false, 0, err
	}
	clicks, through, err := encodeBatch(page)
	more = page.HasNext || through != page.EndCursor
	if err != nil || len(clicks) == 0 {
		return through, more, 0, err
	}

	now := s.now()
	payload, err := encode(Clicks, now, clicksData{WorkspaceID: e.Workspace, Clicks: clicks})
	if err != nil {
		return "", false, 0, err
	}
	// A batch's id derives from the cursor at which it begins. If another worker has already stored that
	// batch, its end cursor is used. After a backup is restored, the same cursor leads to different
	// clicks, so the id includes the restore and the receiver does not discard the batch as a duplicate.
	name := e.Feed.Cursor
	if e.Tag != "" {
		// Another worker may pass over the clicks of other links, and so begin the same batch at a later cursor.
		name = "first " + page.Entries[0].Cursor
	}
	if n := len(page.Restores); n > 0 {
		name += " " + page.Restores[n-1].String()
	}
	d := e.newDelivery(name, Clicks, payload, now)
	d.Through, stored = through, kilobytes(payload)
	if _, err = s.deliveries.InsertOne(ctx, d); mongo.IsDuplicateKeyError(err) {
		more, stored, err = true, 0, s.deliveries.FindOne(ctx, bson.M{"_id": d.ID}).Decode(d)
	}
	if err != nil {
		return "", false, 0, fmt.Errorf("record a batch of clicks: %w", err)
	}
	return d.Through, more, stored, nil
}

// keepTagged drops the clicks of links that lack the endpoint's tag from a page, whose reading began at that time.
func (s *Store) keepTagged(ctx context.Context, e *Endpoint, page *stats.FeedPage, began time.Time) (err error) {
	if e.Narrowing, err = s.narrowingNow(ctx, e); err != nil || e.Tag == "" {
		return err
	}
	keys := sliceutil.Map(e.namesAt(began), click.KeyOfTag)
	page.Entries = slices.DeleteFunc(page.Entries, func(entry stats.Entry) bool {
		return !slices.ContainsFunc(keys, func(key click.TagKey) bool { return slices.Contains(entry.Tags, key) })
	})
	return nil
}

// encodeBatch encodes as many of the page's clicks as fit, and returns the cursor after them.
func encodeBatch(page *stats.FeedPage) (clicks []json.RawMessage, through string, err error) {
	size := 0
	for _, entry := range page.Entries {
		encoded, err := marshal(clickBodyOf(entry))
		if err != nil {
			return nil, "", err
		}
		clicks = append(clicks, json.RawMessage(encoded))
		if size += len(encoded); size >= batchBytes {
			return clicks, entry.Cursor, nil
		}
	}
	return clicks, page.EndCursor, nil
}

func (s *Store) endOfFeed(ctx context.Context, workspace auth.WorkspaceID) (feedPosition, error) {
	page, err := s.readFeed(ctx, workspace, "", 0)
	if err != nil {
		return feedPosition{}, err
	}
	return feedPosition{Cursor: page.LatestCursor}, nil
}

// readFeed reads clicks without a real caller: scopes were checked when the event was subscribed to, and the sender
// checks the maker again. It includes links in the trash, whose clicks would otherwise be missed if they are recovered.
func (s *Store) readFeed(ctx context.Context, workspace auth.WorkspaceID, after string, first int) (*stats.FeedPage, error) {
	reader := auth.Caller{ID: "webhook", Workspace: workspace, Scopes: []auth.Scope{auth.ReadStats}}
	return s.opts.Analytics.Feed(ctx, reader, stats.FeedQuery{After: after, First: first, Trash: true})
}
