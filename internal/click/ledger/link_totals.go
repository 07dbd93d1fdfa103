package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/mongodb"
)

// Each link's document has a copy of its totals, by which lists sort and filter. That document has many
// indexes, so writing it costs more than all the rest of a round. Only a small round therefore updates
// the copies at once. A large one lists its links in a backlog, which is worked off when the fold is idle.

// longestLag is the age from which the backlog is worked off even though the fold is busy.
const longestLag = 5 * time.Minute

// backlogPage lists links whose copies of their totals are out of date.
type backlogPage struct {
	ID      string   `bson:"_id"`
	Streams []Stream `bson:"streams"`
	// Since is the time of the earliest click that the copies lack.
	Since int64 `bson:"since"`
}

func (l *Ledger) copyTotals(ctx context.Context, heads []*Head) error {
	sums := map[link.ID]totals.Clicks{}
	for _, head := range heads {
		if id, _ := head.Stream.Link(); !head.Erased {
			sums[id] = totals.Clicks{
				People: head.People, Bots: head.Bots, Round: head.Round,
				FirstPerson: Time(head.FirstPerson), Earliest: Time(head.Earliest), Latest: Time(head.Latest),
			}
		}
	}
	return l.Links.CopyClicks(ctx, sums)
}

// Time converts one of the ledger's times. 0, which means none, gives the zero time.
func Time(t int64) time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(t).UTC()
}

func (l *Ledger) copyTotalsLater(ctx context.Context, round, since int64, heads []*Head) error {
	if since == 0 {
		return nil
	}
	page := backlogPage{ID: fmt.Sprintf("%d|%s", round, heads[0].Stream), Since: since}
	for _, head := range heads {
		page.Streams = append(page.Streams, head.Stream)
	}
	return writeIgnoringDuplicates(ctx, l.backlog, []mongo.WriteModel{mongo.NewInsertOneModel().SetDocument(page)})
}

// CopiedThrough reports whether there is a backlog, and if so returns a time up to which every folded
// click is in the links' copies of their totals.
func (l *Ledger) CopiedThrough(ctx context.Context) (time.Time, bool, error) {
	pages, err := l.oldestBacklog(ctx, 1)
	if len(pages) == 0 {
		return time.Time{}, false, err
	}
	return Time(pages[0].Since - 1), true, nil
}

func (l *Ledger) oldestBacklog(ctx context.Context, pages int64) ([]backlogPage, error) {
	return mongodb.FindAll[backlogPage](ctx, l.backlog, bson.M{}, options.Find().SetSort(mongodb.Keys("since")).SetLimit(pages))
}

// CopyBacklog brings the links' copies of their totals up to date, unless the fold is busy.
func (l *Ledger) CopyBacklog(ctx context.Context) error {
	if due, err := l.backlogDue(ctx); !due {
		return err
	}
	return mongodb.WithLease(ctx, l.db, rankingLease, func(ctx context.Context) error {
		for {
			if due, err := l.backlogDue(ctx); !due {
				return err
			}
			if err := l.copySomeBacklog(ctx); err != nil {
				return err
			}
		}
	})
}

func (l *Ledger) backlogDue(ctx context.Context) (bool, error) {
	through, behind, err := l.CopiedThrough(ctx)
	if !behind {
		return false, err
	}
	if l.Now().Sub(through) > longestLag {
		return true, nil
	}
	last, err := l.lastRound(ctx)
	if err != nil {
		return false, err
	}
	waiting, err := l.Inbox.Pending(ctx, 1)
	return err == nil && last.Done && len(waiting) == 0, err
}

// copySomeBacklog takes many pages at once, so that a link in several of them is written once.
func (l *Ledger) copySomeBacklog(ctx context.Context) error {
	const pagesAtOnce, linksAtOnce = 200, 20_000
	pages, err := l.oldestBacklog(ctx, pagesAtOnce)
	if err != nil {
		return err
	}
	var ids []string
	streams := map[Stream]bool{}
	for _, page := range pages {
		if len(streams) >= linksAtOnce {
			break
		}
		ids = append(ids, page.ID)
		for _, stream := range page.Streams {
			streams[stream] = true
		}
	}
	for some := range slices.Chunk(slices.Sorted(maps.Keys(streams)), l.Sizes.Page) {
		heads, err := l.HeadsWithoutTails(ctx, some)
		if err != nil {
			return err
		}
		if err := l.copyTotals(ctx, slices.Collect(maps.Values(heads))); err != nil {
			return err
		}
	}
	if _, err := l.backlog.DeleteMany(ctx, idIn(ids)); err != nil {
		return fmt.Errorf("clear the backlog: %w", err)
	}
	return nil
}
