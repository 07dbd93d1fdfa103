package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

// Each link's document has a copy of its totals, by which lists sort and filter. That document has many
// indexes, so writing it costs more than all the rest of a round. Only a small round therefore updates
// the copies at once. A large one lists its links in a backlog, which is worked off when the fold is idle.

// longestLag is the age from which the backlog is worked off even though the fold is busy.
const longestLag = 5 * time.Minute

// backlogPage lists links whose copies of their totals are out of date.
type backlogPage struct {
	ID string `bson:"_id"`
	// Once lists links that had one click by a person, which takes no second look at their heads to note.
	Once   []link.ID `bson:"once,omitempty"`
	Others []link.ID `bson:"streams,omitempty"` // The first release's name.
	// Created has the [Head.Created] of each link in Once.
	Created []link.Stamp `bson:"created,omitempty"`
	// Since is the time of the earliest click that the copies lack.
	Since int64 `bson:"since"`
}

// hasFullCopy reports whether the link's document is to have its totals. Until then it has at most a
// note that one person has clicked, which takes half as long to write. Retention takes clicks only from
// chunks, so a link that has lost any has a full copy.
func (h *Head) hasFullCopy() bool { return h.People > 1 || h.Chunked > 0 || h.Explained > 0 }

func (h *Head) fullCopy() totals.Clicks {
	return totals.Clicks{
		People: h.People, Bots: h.Bots, Round: h.Round,
		FirstPerson: Time(h.FirstPerson), Earliest: Time(h.Earliest), Latest: Time(h.Latest),
	}
}

func (l *Ledger) copyTotals(ctx context.Context, heads []*Head) error {
	var once []link.ID
	sums, explained := map[link.ID]totals.Clicks{}, map[link.ID]int64{}
	for _, head := range heads {
		switch id := link.ID(head.Stream); {
		case head.hasFullCopy():
			if sums[id] = head.fullCopy(); head.Explained > 0 {
				explained[id] = head.Explained
			}
		case head.People == 1:
			once = append(once, id)
		}
	}
	if err := l.Links.NoteOneClick(ctx, once); err != nil {
		return err
	}
	if err := l.Links.CopyClicks(ctx, sums); err != nil {
		return err
	}
	return l.Links.Explain(ctx, explained)
}

// Time converts one of the ledger's times. 0, which means none, gives the zero time.
func Time(t int64) time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(t).UTC()
}

func (l *Ledger) copyTotalsLater(ctx context.Context, round, since int64, heads []*Head) error {
	page := backlogPage{ID: fmt.Sprintf("%s|%d", heads[0].Stream, round), Since: since}
	for _, head := range heads {
		if head.hasFullCopy() {
			page.Others = append(page.Others, link.ID(head.Stream))
		} else if head.People == 1 {
			page.Once, page.Created = append(page.Once, link.ID(head.Stream)), append(page.Created, head.Created)
		}
	}
	if page.Others == nil && page.Once == nil {
		return nil
	}
	return mongodb.InsertMissing(ctx, l.backlog, []backlogPage{page})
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
	// An import leaves the fold idle between its batches, each of which may have the same links.
	if last, err := l.lastImport(ctx); err != nil || l.Now().Before(last.BusyUntil) {
		return false, err
	}
	waiting, err := l.Inbox.Oldest(ctx)
	return err == nil && waiting.IsZero(), err
}

// copySomeBacklog takes many pages at once, so that a link in several of them is written once.
func (l *Ledger) copySomeBacklog(ctx context.Context) error {
	const pagesAtOnce = 400
	pages, err := l.oldestBacklog(ctx, pagesAtOnce)
	if err != nil {
		return err
	}
	var once []totals.Origin
	var others []link.ID
	for _, page := range pages {
		for i, id := range page.Once {
			once = append(once, totals.Origin{ID: id, Created: page.Created[i]})
		}
		others = append(others, page.Others...)
	}
	slices.Sort(others)
	for some := range slices.Chunk(slices.Compact(others), l.Sizes.Page) {
		heads, err := l.HeadsWithoutTails(ctx, OfLinks(some))
		if err == nil {
			err = l.copyTotals(ctx, slices.Collect(maps.Values(heads)))
		}
		if err != nil {
			return err
		}
	}
	// Links of about the same age share pages of the collection and its indexes.
	// Among a million links, this order saves MongoDB a quarter of its work.
	slices.SortFunc(once, func(a, b totals.Origin) int { return cmp.Compare(a.Created, b.Created) })
	for some := range slices.Chunk(once, l.Sizes.Page) {
		if err := l.Links.NoteOneClick(ctx, sliceutil.Map(some, func(o totals.Origin) link.ID { return o.ID })); err != nil {
			return err
		}
	}
	_, err = l.backlog.DeleteMany(ctx, idIn(sliceutil.Map(pages, func(page backlogPage) string { return page.ID })))
	return fault.Wrap(err, "clear the backlog")
}
