package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/platform/wake"
)

// A link that moves keeps its own stream. Its clicks are taken out of its old workspace's stream, and
// go through the fold into the new one's. Each step of that is one transaction, which also updates the
// move's record. So a click is always in one workspace's stream or in the inbox, and no step is made twice.

const (
	movesName = "click_moves"
	// linksMoveID is the id of the one move of links that is under way. Other records are of stray clicks.
	linksMoveID = "links"
)

var moveRecords = wake.Topic{Collection: movesName}

// moveTurn is the workspace whose links this process moved last.
type moveTurn struct {
	sync.Mutex
	of auth.WorkspaceID
}

// move records what is left to do to take some links' clicks out of a workspace.
type move struct {
	ID string `bson:"_id"`
	// Version changes with each step.
	Version     bson.ObjectID `bson:"version"`
	totals.Move `bson:",inline"`
	// Hours are those in which the links have single clicks. The first step turns them into Chunks,
	// the ends of the old workspace's chunks that may hold those clicks.
	Hours  []int64 `bson:"hours,omitempty"`
	Chunks []int64 `bson:"chunks,omitempty"`
	// Sent is the batch that the last step put in the inbox, if any.
	Sent bson.ObjectID `bson:"sent,omitempty"`
	// Recount has the days whose summaries still count clicks that have left.
	Recount []int64 `bson:"recount,omitempty"`
	// Expired has the days of which the links have only summaries.
	Expired []int64 `bson:"expired,omitempty"`
}

// Moving reports whether clicks have still to follow a link out of or into the workspace, or any if that is empty.
func (l *Ledger) Moving(ctx context.Context, workspace auth.WorkspaceID) (bool, error) {
	if moving, err := l.Links.Moving(ctx, workspace); moving || err != nil {
		return moving, err
	}
	filter := bson.M{}
	if workspace != "" {
		filter["from"] = workspace
	}
	count, err := l.moves.CountDocuments(ctx, filter, options.Count().SetLimit(1))
	return count > 0, fault.Wrap(err, "look for moves")
}

// MoveClicks has clicks and conversions follow the links that have moved to other workspaces, until none is left.
func (l *Ledger) MoveClicks(ctx context.Context) error {
	for pause := time.Duration(0); ; pause = mergePause {
		if moving, err := l.Moving(ctx, ""); !moving {
			return err
		}
		if err := mongodb.Pause(ctx, pause); err != nil {
			return err
		}
		if err := mongodb.WithLease(ctx, l.db, maintenanceLease, l.moveForOneTurn); err != nil {
			return err
		}
	}
}

func (l *Ledger) moveForOneTurn(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < mergeTurn; {
		if sweeping, err := l.sweepPage(ctx); err != nil {
			return err
		} else if sweeping {
			continue
		}
		// The move of links comes first, since it also takes those stray clicks that are already stored.
		m, err := mongodb.FindOne[*move](ctx, l.moves, bson.M{}, nil, options.FindOne().SetSort(mongodb.Keys("_id")))
		if err == nil && m == nil {
			var sweeping bool
			if sweeping, err = l.sweepImported(ctx); sweeping {
				continue
			}
		}
		if err == nil && (m == nil || m.ID != linksMoveID) {
			var next *move
			next, err = l.beginMove(ctx)
			m = cmp.Or(next, m)
		}
		if m == nil || err != nil {
			return err
		}
		if err := l.stepMove(ctx, m); err != nil {
			return fmt.Errorf("move clicks out of workspace %s: %w", m.From, err)
		}
	}
	return nil
}

// Follow gives the links' own streams to the workspaces that have the links now.
func (l *Ledger) Follow(ctx context.Context, ids []link.ID) error {
	owners, err := l.Links.Owners(ctx, ids)
	if err != nil {
		return err
	}
	return l.setOwners(ctx, owners)
}

func (l *Ledger) setOwners(ctx context.Context, owners []totals.Owner) error {
	if len(owners) == 0 {
		return nil
	}
	_, err := l.heads.BulkWrite(ctx, sliceutil.Map(owners, func(o totals.Owner) mongo.WriteModel {
		return mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": o.Link, "revision": bson.M{"$not": bson.M{"$gte": o.Revision}}}).
			SetUpdate(bson.M{"$set": bson.M{"workspace": o.Workspace, "revision": o.Revision}})
	}), unordered)
	return fault.Wrap(err, "give streams to their links' workspaces")
}

// beginMove hands over what belongs to the next moved links alone, and records the rest of their move.
// It returns nil if no link waits.
func (l *Ledger) beginMove(ctx context.Context) (*move, error) {
	l.moveTurn.Lock()
	next, err := l.Links.NextMove(ctx, 10*l.Sizes.Page, &l.moveTurn.of)
	l.moveTurn.Unlock()
	if next.Links == nil || err != nil {
		return nil, err
	}
	owners, err := l.Links.Owners(ctx, next.Links)
	if err != nil {
		return nil, err
	}
	var cuts []tailCut
	workspaces := map[link.ID]auth.WorkspaceID{}
	for _, o := range owners {
		cuts, workspaces[o.Link] = append(cuts, tailCut{Stream: OfLink(o.Link), Workspace: o.Workspace}), o.Workspace
	}
	m := &move{ID: linksMoveID, Version: bson.NewObjectID(), Move: next}
	for _, step := range []func() error{
		// The first cut gives each link a head. Once that names the new workspace, the fold notes any click
		// for the old one as a stray. The second cut puts all other clicks into chunks, which list their hours.
		func() error { return l.runCuts(ctx, cuts) },
		func() error { return l.setOwners(ctx, owners) },
		func() error { return l.runCuts(ctx, cuts) },
		func() error {
			return l.chunks.Distinct(ctx, "hours", bson.M{"stream": bson.M{"$in": m.Links}}).Decode(&m.Hours)
		},
		func() error { return l.Conversions.Move(ctx, workspaces) },
		func() (err error) { m.Expired, err = l.expiredDays(ctx, m.Links); return err },
		func() (err error) { _, err = l.moves.InsertOne(ctx, m); return err },
	} {
		if err := step(); err != nil {
			return nil, fmt.Errorf("begin a move out of workspace %s: %w", m.From, err)
		}
	}
	return m, nil
}

// stepMove makes the move's next step, the last of which deletes its record.
func (l *Ledger) stepMove(ctx context.Context, m *move) error {
	// Waiting for each batch keeps a large move from filling the inbox.
	if err := l.foldBatch(ctx, m.Sent); err != nil {
		return err
	}
	switch m.Sent = bson.NilObjectID; {
	case len(m.Hours) > 0:
		return l.listChunks(ctx, m)
	case len(m.Chunks) > 0:
		return l.forwardNextChunk(ctx, m)
	case len(m.Recount) > 0:
		return l.recountNextDay(ctx, m)
	case len(m.Expired) > 0:
		return l.moveExpiredDay(ctx, m)
	}
	return l.commitStep(ctx, m, func(ctx context.Context) error {
		_, err := l.moves.DeleteOne(ctx, bson.M{"_id": m.ID})
		if err == nil && m.ID == linksMoveID {
			err = l.Links.FinishMove(ctx, m.Links)
		}
		return err
	})
}

// commitStep stores the record and makes the writes in one transaction, unless another worker has made the step.
func (l *Ledger) commitStep(ctx context.Context, m *move, writes ...func(context.Context) error) error {
	read := bson.M{"_id": m.ID, "version": m.Version}
	m.Version = bson.NewObjectID()
	return mongodb.Transact(ctx, l.db, func(ctx context.Context) error {
		result, err := l.moves.ReplaceOne(ctx, read, m)
		if err == nil && result.MatchedCount == 0 {
			err = errConflict
		}
		for i := 0; err == nil && i < len(writes); i++ {
			err = writes[i](ctx)
		}
		return err
	})
}

// betweenRounds runs work while no round of the streams' partitions is under way.
// Only the holder of maintenanceLease may take two partitions' leases.
func (l *Ledger) betweenRounds(ctx context.Context, work func(context.Context) error, streams ...Stream) error {
	if len(streams) == 0 {
		return work(ctx)
	}
	partition := streams[0].Partition()
	others := slices.DeleteFunc(slices.Clone(streams), func(s Stream) bool { return s.Partition() == partition })
	return mongodb.WithLease(ctx, l.db, leaseOf(partition), func(ctx context.Context) error {
		if _, err := l.finishLast(ctx, partition); err != nil {
			return err
		}
		return l.betweenRounds(ctx, work, others...)
	})
}

func distinct[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
