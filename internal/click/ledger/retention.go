package ledger

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// sweepID names the document beside the fold's state that exists while retention is under way.
const sweepID = "sweep"

// Expire removes the single clicks of UTC days that lie wholly before the retention period, and
// those days' counts by minute. It summarises the clicks first, so all other statistics stay.
//
// A move relies on each day having expired in every stream or in none. So a sweep begins only when
// no move is under way, and the next move waits for it to end.
func (l *Ledger) Expire(ctx context.Context) error {
	if l.Retention == 0 {
		return nil
	}
	for begun := false; !begun; {
		if err := l.MoveClicks(ctx); err != nil {
			return err
		}
		err := mongodb.WithLease(ctx, l.db, maintenanceLease, func(ctx context.Context) error {
			if moving, err := l.Moving(ctx, ""); moving || err != nil {
				return err
			}
			begun = true
			return l.beginSweep(ctx)
		})
		if err != nil {
			return err
		}
	}
	// The lease is taken for a page at a time, so that erasure need not wait for a long sweep.
	for more := true; more; {
		err := mongodb.WithLease(ctx, l.db, maintenanceLease, func(ctx context.Context) (err error) {
			more, err = l.sweepPage(ctx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// KeptFrom returns the time from which single clicks are kept, which is 0 if all are.
func (l *Ledger) KeptFrom() int64 {
	if l.Retention == 0 {
		return 0
	}
	return Floor(l.Now().Add(-l.Retention).UnixMilli(), Day)
}

func (l *Ledger) beginSweep(ctx context.Context) error {
	_, err := l.state.UpdateByID(ctx, sweepID, bson.M{"$max": bson.M{"cutoff": l.KeptFrom()}}, options.UpdateOne().SetUpsert(true))
	return fault.Wrap(err, "begin to remove old clicks")
}

// sweepPage does some of the sweep that is under way, if one is, and reports whether it goes on.
func (l *Ledger) sweepPage(ctx context.Context) (more bool, err error) {
	sweep, err := mongodb.FindOne[*struct{ Cutoff int64 }](ctx, l.state, bson.M{"_id": sweepID}, nil)
	if sweep == nil {
		return false, err
	}
	for _, page := range []func(context.Context, int64) (bool, error){l.cutOldTails, l.trimOldChunks} {
		if more, err := page(ctx, sweep.Cutoff); more || err != nil {
			return more, err
		}
	}
	_, err = l.state.DeleteOne(ctx, bson.M{"_id": sweepID, "cutoff": sweep.Cutoff})
	return false, fault.Wrap(err, "finish removing old clicks")
}

func (l *Ledger) cutOldTails(ctx context.Context, cutoff int64) (more bool, err error) {
	heads, err := mongodb.FindAll[Head](ctx, l.heads, bson.M{"tailSince": bson.M{"$lt": cutoff}},
		options.Find().SetLimit(int64(l.Sizes.Page)).SetProjection(bson.M{"workspace": 1}))
	if len(heads) == 0 {
		return false, err
	}
	cuts := make([]tailCut, len(heads))
	for i, head := range heads {
		cuts[i] = tailCut{Stream: head.Stream, Workspace: head.Workspace}
	}
	return true, l.runCuts(ctx, cuts)
}

func (l *Ledger) trimOldChunks(ctx context.Context, cutoff int64) (more bool, err error) {
	const atOnce = 20 // They may be blocks.
	chunks, err := mongodb.FindAll[Chunk](ctx, l.chunks, bson.M{"earliest": bson.M{"$lt": cutoff}},
		options.Find().SetSort(mongodb.Keys("earliest")).SetLimit(atOnce))
	if len(chunks) == 0 {
		return false, err
	}
	streams := make([]Stream, len(chunks))
	for i, chunk := range chunks {
		streams[i] = chunk.Stream
	}
	heads, err := l.HeadsWithoutTails(ctx, streams)
	if err != nil {
		return false, err
	}
	for i := range chunks {
		head := heads[chunks[i].Stream]
		switch {
		case head != nil && head.Erased:
			// The link's erasure was interrupted. It needs this chunk to finish, so it goes first.
			if err = l.eraseAll(ctx); err == nil {
				_, err = l.chunks.DeleteOne(ctx, bson.M{"_id": chunks[i].ID})
			}
			return true, err
		case head != nil && chunks[i].End <= head.Chunked:
			err = l.trim(ctx, head, &chunks[i], cutoff)
		default:
			// The chunk belongs to a round under way, which a cut finishes first. Then look again.
			return true, l.runCuts(ctx, []tailCut{{Stream: chunks[i].Stream, Workspace: chunks[i].Workspace}})
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// trim removes a chunk's clicks before cutoff. It records them as expired in the head first, so that
// a query that needs them is refused and never counts only the remaining ones.
func (l *Ledger) trim(ctx context.Context, head *Head, chunk *Chunk, cutoff int64) error {
	if chunk.End > head.Summarised {
		if err := l.summarise(ctx, head); err != nil {
			return err
		}
	}
	var clicks click.List
	if err := chunk.unpack(&clicks); err != nil {
		return err
	}
	var before, below, imported int64
	for _, c := range clicks.Rows {
		if c.At >= cutoff {
			continue
		}
		// An imported click lies among far newer ones. No reader of the feed misses it, so it ends no cursor.
		if before = max(before, c.At+1); c.Codes[click.ImportedColumn] != 0 {
			imported++
		} else {
			below = max(below, c.Position+1)
		}
	}
	_, err := l.heads.UpdateByID(ctx, head.Stream,
		bson.M{"$max": bson.M{"expiredBefore": before, "expiredBelow": below}, "$inc": bson.M{"removed": imported}})
	if err != nil {
		return fmt.Errorf("record what expires of %q: %w", head.Stream, err)
	}

	var hours []string
	for _, hour := range chunk.Hours {
		if hour < cutoff {
			hours = append(hours, PeriodAt(head.Stream, hour, Hour).id())
		}
	}
	if _, err := l.summaries.UpdateMany(ctx, idIn(hours), bson.M{"$unset": bson.M{"minutes": ""}}); err != nil {
		return fmt.Errorf("remove minute totals of %q: %w", head.Stream, err)
	}
	clicks.Keep(func(c *click.Row) bool { return c.At >= cutoff })
	return l.rewrite(ctx, chunk, &clicks)
}
