package stats

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"
	"unsafe"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

const (
	// MaxNumbered is how far numbered pages reach, since each one counts the clicks again.
	MaxNumbered = 250_000
	// MaxNumberedPage is the most clicks on one of them.
	MaxNumberedPage = 10_000
	// listedBytes is about the memory of a click on a page, until its answer has been sent.
	listedBytes = 1024
)

// NumberedQuery asks for single clicks by their place in a list, the latest first, as other shorteners' clients do.
// They are a link's, a tag's, or with neither the whole workspace's, which has those of deleted links too.
type NumberedQuery struct {
	Link *link.ID
	Tag  string
	// From is inclusive and To exclusive. A zero time leaves that end open.
	From, To time.Time
	Filter   Filter
	NoBots   bool
	// Skip is how many clicks come before the page.
	Skip, Size int
}

// Listed is a click on a numbered page.
type Listed struct {
	At  time.Time
	Bot bool
	// ShortURL is the one that was visited. It is empty if the link has been deleted.
	ShortURL string
	Traits   click.Traits

	link  link.ID
	alias string
}

// Numbered returns a page of the single clicks that are still kept, and how many match. That count stops at one more than [MaxNumbered].
func (a *Analytics) Numbered(ctx context.Context, caller auth.Caller, q NumberedQuery) (page []Listed, total int, err error) {
	if err := q.check(caller); err != nil {
		return nil, 0, err
	}
	conditions, err := q.Filter.conditions(a.labeller)
	if err != nil {
		return nil, 0, err
	}
	l := listing{Analytics: a, query: q, where: conditions.where()}
	streams, err := l.chooseStreams(ctx, caller.Workspace)
	if err != nil {
		return nil, 0, err
	}
	err = a.ledger.Snapshot(ctx, func(ctx context.Context) error {
		heads, err := a.ledger.Heads(ctx, streams)
		if err != nil {
			return err
		}
		for _, stream := range streams {
			if head := heads[stream]; visible(head, caller) && head.Latest > 0 {
				l.heads = append(l.heads, head)
			}
		}
		places, err := l.latest(ctx)
		if total = len(places); err != nil || q.Skip >= total || q.Size == 0 {
			return err
		}
		page, err = l.load(ctx, places[q.Skip:min(q.Skip+q.Size, total)])
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	return page, total, a.addShortURLs(ctx, caller.Workspace, page)
}

func (q NumberedQuery) check(caller auth.Caller) error {
	switch err := caller.Require(auth.ReadStats); {
	case err != nil:
		return err
	case q.Size < 0 || q.Size > MaxNumberedPage:
		return link.BadRequest("first", "A page has at most %d clicks. Ask for fewer at a time.", MaxNumberedPage)
	case q.Skip < 0 || q.Skip >= MaxNumbered:
		return link.BadRequest("page", "Pages reach the latest %d clicks. Narrow the range, or export the clicks.", MaxNumbered)
	default:
		return nil
	}
}

// listing is one numbered page being read. A stream is not in the order of time, so it first reads only the
// times of the clicks, to find those on the page, and then reads these whole.
type listing struct {
	*Analytics
	query NumberedQuery
	where []click.Condition
	heads []*ledger.Head

	clicks  click.List
	scanned int
}

// place identifies a click, and gives its order. Its stream is an index of the listing's heads.
type place struct {
	at, position int64
	stream       int
}

func latestFirst(a, b place) int {
	return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(b.position, a.position), cmp.Compare(a.stream, b.stream))
}

// chooseStreams returns the streams to read. A tag on many links is read from its workspace's stream.
func (l *listing) chooseStreams(ctx context.Context, workspace auth.WorkspaceID) ([]ledger.Stream, error) {
	if l.query.Link != nil {
		return []ledger.Stream{ledger.OfLink(*l.query.Link)}, nil
	}
	if l.query.Tag != "" {
		ids, err := l.links.Tagged(ctx, workspace, l.query.Tag, l.tagLimit+1)
		if err != nil || len(ids) <= min(streamsAtOnce, l.tagLimit/2) {
			return ledger.OfLinks(ids), err
		}
		if len(ids) > l.tagLimit {
			return nil, l.tooManyLinks("The tag is on", "Export its clicks, or read them from the feed.")
		}
		slices.Sort(ids)
		l.where = append(l.where, click.Condition{Column: click.LinkColumn, Matches: func(id string) bool {
			_, tagged := slices.BinarySearch(ids, link.ID(id))
			return tagged
		}})
	}
	return []ledger.Stream{ledger.OfWorkspace(workspace)}, nil
}

// latest returns the places of the matching clicks in order, up to one more than [MaxNumbered]. It goes back in
// time by growing steps, so that a long history is not read for its last few clicks.
func (l *listing) latest(ctx context.Context) (places []place, err error) {
	from, to, clicks := int64(math.MaxInt64), int64(0), int64(1)
	for _, head := range l.heads {
		from, to, clicks = min(from, head.Earliest), max(to, head.Latest+1), clicks+head.Length
	}
	if !l.query.To.IsZero() {
		to = min(to, l.query.To.UnixMilli())
	}
	from = max(from, l.query.From.UnixMilli())
	trim := func() {
		slices.SortFunc(places, latestFirst)
		places = places[:min(len(places), MaxNumbered+1)]
	}
	for step := max((to-from)/(clicks/MaxNumbered+1), ledger.Hour); to > from && len(places) <= MaxNumbered; to, step = to-step, 2*step {
		err := l.each(ctx, span{max(from, to-step), to}, click.View{}, func(stream int) error {
			before := cap(places)
			for i := range l.clicks.Rows {
				places = append(places, place{l.clicks.Rows[i].At, l.clicks.Rows[i].Position, stream})
			}
			if len(places) > MaxNumbered*3/2 {
				trim()
			}
			return admission.UseMemory(ctx, (cap(places)-before)*int(unsafe.Sizeof(place{})))
		})
		if err != nil {
			return nil, err
		}
	}
	trim()
	return places, nil
}

// load returns the clicks at those places, which are in order.
func (l *listing) load(ctx context.Context, places []place) ([]Listed, error) {
	if err := admission.UseMemory(ctx, len(places)*listedBytes); err != nil {
		return nil, err
	}
	page := make([]Listed, len(places))
	return page, l.each(ctx, span{places[len(places)-1].at, places[0].at + 1}, click.Whole, func(stream int) error {
		own, _ := l.heads[stream].Stream.Link()
		var c click.Click
		for i := range l.clicks.Rows {
			row := &l.clicks.Rows[i]
			if at, found := slices.BinarySearchFunc(places, place{row.At, row.Position, stream}, latestFirst); found {
				// The texts are cloned so that a page does not keep a whole chunk in memory.
				l.clicks.Load(row, &c)
				page[at] = Listed{At: ledger.Time(c.At), Bot: c.Bot, link: cmp.Or(own, link.ID(strings.Clone(string(c.Link)))), alias: strings.Clone(c.Alias)}
				for d, value := range c.Traits {
					page[at].Traits[d] = strings.Clone(value)
				}
			}
		}
		return nil
	})
}

// each fills l.clicks with some of the span's matching clicks at a time, and calls visit with the index of their stream.
func (l *listing) each(ctx context.Context, within span, view click.View, visit func(stream int) error) error {
	view.Where = l.where
	read := func(stream int, packed click.Packed) error {
		if l.scanned += packed.Size(); l.scanned > maxScanned {
			return errTooManyClicks
		}
		l.clicks.Reset()
		if err := l.clicks.Unpack(packed, view); err != nil {
			return fault.Wrap(err, "read clicks")
		}
		l.clicks.Keep(func(c *click.Row) bool { return within.from <= c.At && c.At < within.to && (!c.Bot || !l.query.NoBots) })
		return visit(stream)
	}
	var selections []ledger.Selection
	indexOf := map[ledger.Stream]int{}
	for i, head := range l.heads {
		for _, packed := range head.PackedTail() {
			if err := read(i, packed); err != nil {
				return err
			}
		}
		if indexOf[head.Stream] = i; head.Chunked > 0 {
			selections = append(selections, ledger.ChunksDuring(head.Stream, within.from, within.to))
		}
	}
	return l.ledger.ScanChunks(ctx, selections, view, func(chunk *ledger.Chunk) error {
		if i := indexOf[chunk.Stream]; l.heads[i].Holds(chunk) {
			return read(i, chunk.Packed())
		}
		return nil
	})
}

func (a *Analytics) addShortURLs(ctx context.Context, workspace auth.WorkspaceID, page []Listed) error {
	ids := make([]link.ID, len(page))
	for i := range page {
		ids[i] = page[i].link
	}
	live := map[link.ID]bool{}
	err := a.links.EachOf(ctx, ids, func(l *link.Link) { live[l.ID] = l.Workspace == workspace && !l.Deleted })
	for i := range page {
		if c := &page[i]; live[c.link] {
			c.ShortURL = a.links.Home.ShortURL(c.link.Host(), cmp.Or(c.alias, c.link.Code()))
		}
	}
	return err
}
