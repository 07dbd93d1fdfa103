package ledger

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/mongodb"
)

// Difference is a stored total or summary that does not match a recount of its clicks.
type Difference struct {
	Stream Stream
	// What is "totals", or an hour or day.
	What string
	// Stored and Counted describe it as it was stored, and as the recount gives it.
	Stored, Counted string
	// Kept means that clicks are missing, so the stored numbers are more reliable and were not changed.
	Kept bool
}

// Rebuild recounts every stream from its clicks, and returns the number of streams. It corrects each
// difference and passes it to report. It skips the days from which retention has removed clicks, and
// the totals that include those days. It may run while clicks arrive.
func (l *Ledger) Rebuild(ctx context.Context, report func(Difference)) (streams int64, err error) {
	r := rebuilder{Ledger: l, report: report}
	for after := Stream(""); ; {
		var heads []Head
		err := mongodb.WithLease(ctx, l.db, maintenanceLease, func(ctx context.Context) (err error) {
			heads, err = mongodb.FindAll[Head](ctx, l.heads, bson.M{"_id": bson.M{"$gt": after}},
				options.Find().SetSort(mongodb.Keys("_id")).SetLimit(int64(l.Sizes.Page)))
			for i := 0; err == nil && i < len(heads); i++ {
				if !heads[i].Erased {
					streams++
					err = r.rebuild(ctx, &heads[i])
				}
			}
			return err
		})
		if err != nil || len(heads) == 0 {
			return streams, err
		}
		after = heads[len(heads)-1].Stream
	}
}

type rebuilder struct {
	*Ledger
	report func(Difference)
}

func (r rebuilder) rebuild(ctx context.Context, head *Head) error {
	_, ofLink := head.Stream.Link()
	var counted Totals
	missing := head.Length - head.ExpiredBelow
	days := map[Period]bool{}
	var clicks click.List
	for position := int64(0); position < head.Length; {
		var err error
		if position, err = r.ReadFrom(ctx, head, position, math.MaxInt32, &clicks); err != nil {
			return err
		}
		for c := range clicks.All {
			counted.add(c, ofLink)
			if c.Position >= head.ExpiredBelow {
				missing--
			}
			if c.Position < head.Summarised {
				days[PeriodAt(head.Stream, c.At, Day)] = true
			}
		}
	}
	if missing < 0 || missing > head.Removed {
		r.report(Difference{Stream: head.Stream, What: "totals", Stored: head.describe(), Counted: counted.describe(), Kept: true})
		return nil
	}
	if head.ExpiredBefore == 0 {
		if err := r.checkTotals(ctx, head, counted); err != nil {
			return err
		}
	}
	if head.Summarised == 0 {
		return nil
	}

	// A day may also have a summary and no clicks.
	stored, err := mongodb.FindAll[Summary](ctx, r.summaries, head.Stream.days(),
		options.Find().SetProjection(bson.M{"stream": 1, "start": 1, "length": 1}))
	if err != nil {
		return err
	}
	for _, s := range stored {
		days[s.Period] = true
	}
	for _, day := range slices.SortedFunc(maps.Keys(days), func(a, b Period) int { return int(a.Start - b.Start) }) {
		if day.Start < head.ExpiredBefore {
			continue
		}
		if err := r.checkDay(ctx, head, day); err != nil {
			return err
		}
	}
	return nil
}

func (r rebuilder) checkTotals(ctx context.Context, head *Head, counted Totals) error {
	// Erasure rounds a workspace's times down to the minute, and a move takes clicks away, so its bounds may be wider than its clicks.
	if _, ofLink := head.Stream.Link(); !ofLink {
		counted.People, counted.Bots = counted.People-head.Moved.People, counted.Bots-head.Moved.Bots
		if head.Removed > 0 || Floor(head.Earliest, Minute) == Floor(counted.Earliest, Minute) && Floor(head.Latest, Minute) == Floor(counted.Latest, Minute) {
			counted.Earliest, counted.Latest = head.Earliest, head.Latest
		}
	}
	if counted == head.Totals {
		return nil
	}
	r.report(Difference{Stream: head.Stream, What: "totals", Stored: head.describe(), Counted: counted.describe()})
	return mongodb.WithLease(ctx, r.db, leaseOf(head.Stream.Partition()), func(ctx context.Context) error { return r.repairTotals(ctx, head, counted) })
}

// repairTotals stores the recounted totals, plus the clicks that were folded since the head was read.
// The caller holds its partition's lease.
func (r rebuilder) repairTotals(ctx context.Context, read *Head, counted Totals) error {
	heads, err := r.Heads(ctx, []Stream{read.Stream})
	if err != nil {
		return err
	}
	head := heads[read.Stream]
	_, ofLink := head.Stream.Link()
	var clicks click.List
	for position := read.Length; position < head.Length; {
		if position, err = r.ReadFrom(ctx, head, position, math.MaxInt32, &clicks); err != nil {
			return err
		}
		for c := range clicks.All {
			if c.Position >= read.Length {
				counted.add(c, ofLink)
			}
		}
	}
	head.Totals = counted
	result, err := r.heads.ReplaceOne(ctx, bson.M{"_id": head.Stream, "round": head.Round}, head)
	if err == nil && result.MatchedCount == 0 {
		err = errConflict
	}
	if err != nil {
		return fmt.Errorf("repair the totals of %q: %w", head.Stream, err)
	}
	if !ofLink {
		return nil
	}
	return r.Links.CopyClicks(ctx, map[link.ID]totals.Clicks{link.ID(head.Stream): head.fullCopy()})
}

func (t Totals) describe() string {
	format := func(at int64) string { return Time(at).Format(time.RFC3339Nano) }
	return fmt.Sprintf("%d clicks and %d by bots, from %s to %s", t.People, t.Bots, format(t.Earliest), format(t.Latest))
}
