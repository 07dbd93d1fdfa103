package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/auth"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
)

const (
	endpointsPage = 500
	// A batch ends with the feed's page, or with the click that takes it to batchBytes.
	batchBytes = 512 << 10
	maxBatchKB = 600
	// batchesPerTurn keeps one busy workspace from holding up the rest, as do several readers.
	batchesPerTurn = 50
	feedReaders    = 4
)

// place is how far an endpoint has come in its workspace's click feed.
type place struct {
	Cursor string `bson:"cursor,omitempty"`
	// Length is one that the stream had when the endpoint caught up. While it has no other, there is nothing to read.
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
						// One endpoint's trouble must not keep the later pages from being read.
						if err := s.catchUp(ctx, e, head.Length); err != nil && ctx.Err() == nil {
							s.logger.ErrorContext(ctx, "clicks not batched", "webhook", e.ID, "error", err)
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
	})
}

// headsOf reads from a snapshot, as the feed does, so that no head is ahead of the feed.
func (s *Store) headsOf(ctx context.Context, endpoints []*Endpoint) (heads map[ledger.Stream]*ledger.Head, err error) {
	streams := make([]ledger.Stream, len(endpoints))
	for i, e := range endpoints {
		streams[i] = ledger.OfWorkspace(e.Workspace)
	}
	err = s.ledger.Snapshot(ctx, func(ctx context.Context) error {
		heads, err = s.ledger.HeadsWithoutTails(ctx, streams)
		return err
	})
	return heads, err
}

func (s *Store) catchUp(ctx context.Context, e *Endpoint, length int64) error {
	allowance, err := s.allowance(ctx, e, "clicks")
	if err != nil {
		return err
	}
	for range batchesPerTurn {
		// Room for the largest batch is set aside first. Without it the clicks wait in the feed, at no cost.
		charge, refusal := s.limiter.Take(ctx, maxBatchKB, allowance)
		if refusal != nil {
			return nil //nolint:nilerr // Waiting is no failure.
		}
		through, more, stored, err := s.recordBatch(ctx, e)
		charge.Refund(ctx, maxBatchKB-stored)
		if err != nil {
			return err
		}
		next := place{Cursor: through}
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
	page, err := s.readFeed(ctx, e.Workspace, e.Feed.Cursor, stats.MaxFeedPage)
	if fault.CodeOf(err) == fault.PastRetention {
		s.logger.WarnContext(ctx, "retention removed clicks before a webhook was sent them", "webhook", e.ID)
		page, err = s.readFeed(ctx, e.Workspace, "", stats.MaxFeedPage)
	}
	if err != nil {
		return "", false, 0, err
	}
	clicks, through, err := s.cutBatch(ctx, page)
	more = page.HasNext || through != page.EndCursor
	if err != nil || len(clicks) == 0 {
		return through, more, 0, err
	}

	now := s.now()
	payload, err := encode(Clicks, now, clicksData{WorkspaceID: e.Workspace, Clicks: clicks})
	if err != nil {
		return "", false, 0, err
	}
	// A batch is named after where it begins. If it was recorded before, by a worker that then died
	// or by one that runs now, that one decides where it ends.
	// After a restore other clicks begin there, and the receiver must not take them for a repeat.
	name := e.Feed.Cursor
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

// cutBatch encodes as many of the page's clicks as fit, and returns the cursor after them.
func (s *Store) cutBatch(ctx context.Context, page *stats.FeedPage) (clicks []json.RawMessage, through string, err error) {
	ids := make([]link.ID, len(page.Entries))
	for i, entry := range page.Entries {
		ids[i] = entry.Link
	}
	links := map[link.ID]*link.Link{}
	err = s.links.EachOf(ctx, ids, func(l *link.Link) {
		links[l.ID] = &link.Link{Target: link.Target{ID: l.ID}, Domain: l.Domain, ExternalID: l.ExternalID, Metadata: metadataOf(l)}
	})
	if err != nil {
		return nil, "", err
	}
	size := 0
	for _, entry := range page.Entries {
		l := links[entry.Link]
		if l == nil {
			continue // It was erased since the feed was read.
		}
		encoded, err := marshal(clickBodyOf(entry, l))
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

func (s *Store) endOfFeed(ctx context.Context, workspace auth.WorkspaceID) (place, error) {
	page, err := s.readFeed(ctx, workspace, "", 0)
	if err != nil {
		return place{}, err
	}
	return place{Cursor: page.LatestCursor}, nil
}

// readFeed acts for whoever chose the event, whose scope was checked then. The sender checks the maker again.
// It takes in the trash, since an endpoint would have no other way to get a recovered link's clicks.
func (s *Store) readFeed(ctx context.Context, workspace auth.WorkspaceID, after string, first int) (*stats.FeedPage, error) {
	reader := auth.Caller{ID: "webhook", Workspace: workspace, Scopes: []auth.Scope{auth.ReadStats}}
	return s.analytics.Feed(ctx, reader, stats.FeedQuery{After: after, First: first, Trash: true})
}
