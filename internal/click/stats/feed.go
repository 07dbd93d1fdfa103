package stats

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

const (
	// MaxFeedPage is the most clicks on a page of the feed.
	MaxFeedPage = 1000
	// maxFeedScan is how many clicks one call searches for those of a tag. It then returns what it has found.
	maxFeedScan = 50_000
)

// FeedQuery asks for single clicks: a link's, a tag's, or with neither the whole workspace's.
type FeedQuery struct {
	Link  *link.ID
	Tag   string
	First int
	// After is a cursor of the same feed. Empty means from the oldest click that is kept.
	After string
	// Trash adds the clicks of links in the trash to a workspace's feed.
	Trash bool
	// Imported adds the clicks that came from files.
	Imported bool
}

// FeedPage holds clicks in the order in which they were counted, not that of their times.
// A reader who continues from EndCursor therefore gets each click once, also one that arrived late.
type FeedPage struct {
	Entries []Entry
	// EndCursor is set even when there are no entries. LatestCursor is past every click so far.
	EndCursor, LatestCursor string
	// HasNext says that the stream goes on, though a tag may have no click in the rest.
	HasNext bool
	// Restores has an epoch for each restore that the feed has been through.
	Restores ledger.Epochs
}

// Entry is one click. Of its link it has only what a caller needs to match it to their own records.
type Entry struct {
	Cursor     string
	At         time.Time
	Bot        bool
	Link       link.ID
	Code       string
	ExternalID string
	Metadata   link.JSON
	// Tags are those of the link.
	Tags   []click.TagKey
	Labels click.Labels
}

// MetadataFor returns the link's metadata if the caller may read links. Several subscribers can share one entry.
func (e Entry) MetadataFor(caller auth.Caller) link.JSON {
	if !caller.Has(auth.ReadLinks) {
		return ""
	}
	return e.Metadata
}

// Feed returns a page of single clicks. It leaves out those of deleted links.
func (a *Analytics) Feed(ctx context.Context, caller auth.Caller, q FeedQuery) (*FeedPage, error) {
	if err := q.check(caller); err != nil {
		return nil, err
	}
	f := feed{Analytics: a, query: q, workspace: caller.Workspace, known: map[link.ID]*linkInfo{}}
	stream := ledger.OfWorkspace(caller.Workspace)
	if q.Link != nil {
		stream = ledger.OfLink(*q.Link)
		if err := f.lookUp(ctx, []link.ID{*q.Link}); err != nil {
			return nil, err
		}
		if f.known[*q.Link] == nil {
			return nil, fault.New(fault.BadRequest, "There is no such link in this workspace. Check its id.").On("linkId")
		}
	}
	if err := a.ledger.Snapshot(ctx, func(ctx context.Context) error { return f.read(ctx, stream) }); err != nil {
		return nil, err
	}
	return &FeedPage{
		Entries: f.entries, HasNext: f.position < f.head.Length, Restores: f.epochs,
		EndCursor: cursorAt(f.position, f.head, f.epochs), LatestCursor: cursorAt(f.head.Length, f.head, f.epochs),
	}, nil
}

func (q FeedQuery) check(caller auth.Caller) error {
	if err := caller.Require(auth.ReadStats); err != nil {
		return err
	}
	if q.First < 0 || q.First > MaxFeedPage {
		return fault.New(fault.BadRequest, "A page has 0 to %d clicks, not %d. Follow its cursor for more.", MaxFeedPage, q.First).On("first")
	}
	if q.Link != nil && q.Tag != "" {
		return fault.New(fault.BadRequest, "Give a link or a tag, not both.").On("tag")
	}
	return nil
}

// feed is one page being read.
type feed struct {
	*Analytics
	query     FeedQuery
	workspace auth.WorkspaceID
	head      *ledger.Head
	epochs    ledger.Epochs
	// known holds the links looked up so far, and nil for one that is deleted or lacks the query's tag.
	known map[link.ID]*linkInfo

	position int64
	entries  []Entry
}

// linkInfo holds the fields of a link that its entries need.
type linkInfo struct {
	id         link.ID
	externalID string
	metadata   link.JSON
	tags       []click.TagKey
}

func (f *feed) full() bool { return len(f.entries) == f.query.First }

func (f *feed) read(ctx context.Context, stream ledger.Stream) error {
	heads, err := f.ledger.Heads(ctx, []ledger.Stream{stream})
	if err != nil {
		return err
	}
	f.head = cmp.Or(heads[stream], &ledger.Head{Stream: stream})
	if f.epochs, err = f.ledger.Epochs(ctx); err != nil {
		return err
	}
	if f.position, err = positionAfter(f.query.After, f.head, f.epochs); err != nil {
		return err
	}
	wanted := f.query.First
	if f.query.Tag != "" {
		wanted = maxFeedScan
	}
	var list click.List
	for scanned := 0; f.position < f.head.Length && !f.full() && scanned < maxFeedScan; scanned += len(list.Rows) {
		next, err := f.ledger.ReadFrom(ctx, f.head, f.position, wanted, &list)
		if err != nil {
			return err
		}
		scanned += len(list.Rows) / 20 // Passing over a click costs far less than looking up its link.
		list.Keep(func(c *click.Row) bool {
			return c.Position >= f.position && (f.query.Link != nil || c.Codes[click.LinkColumn] != 0) &&
				(f.query.Imported || c.Codes[click.ImportedColumn] == 0)
		})
		for rows := range slices.Chunk(list.Rows, min(wanted, MaxFeedPage)) {
			some := make([]click.Click, len(rows))
			for i := range some {
				if list.Load(&rows[i], &some[i]); f.query.Link != nil {
					some[i].Link = *f.query.Link
				}
			}
			if err := f.add(ctx, some); err != nil || f.full() {
				return err
			}
		}
		// Many clicks may be left out, and small reads would be slow to pass them.
		f.position, wanted = next, min(max(2*wanted, MaxFeedPage), maxFeedScan)
	}
	return nil
}

// add appends an entry for each click that the query wants, until the page is full.
func (f *feed) add(ctx context.Context, clicks []click.Click) error {
	ids := make([]link.ID, len(clicks))
	for i := range clicks {
		ids[i] = clicks[i].Link
	}
	if err := f.lookUp(ctx, ids); err != nil {
		return err
	}
	for i := 0; i < len(clicks) && !f.full(); i++ {
		c, owner := &clicks[i], f.known[clicks[i].Link]
		f.position = c.Position + 1
		if owner == nil {
			continue
		}
		// The texts are cloned so that a page does not keep a whole chunk in memory.
		f.entries = append(f.entries, Entry{
			Cursor: cursorAt(f.position, f.head, f.epochs), At: ledger.Time(c.At), Bot: c.Bot,
			Link: owner.id, Code: cmp.Or(strings.Clone(c.Alias), owner.id.Code()), ExternalID: owner.externalID, Metadata: owner.metadata,
			Tags: owner.tags, Labels: f.labeller.Labels(&c.Traits),
		})
	}
	return nil
}

func (f *feed) lookUp(ctx context.Context, ids []link.ID) error {
	var missing []link.ID
	for _, id := range ids {
		if _, asked := f.known[id]; !asked {
			f.known[id], missing = nil, append(missing, id)
		}
	}
	wanted := click.KeyOfTag(f.query.Tag)
	return f.links.EachOf(ctx, missing, func(l *link.Link) {
		if l.Workspace != f.workspace || l.Deleted && !f.query.Trash {
			return
		}
		owner := &linkInfo{id: l.ID, externalID: l.ExternalID, metadata: l.Metadata}
		for _, tag := range l.Tags {
			owner.tags = append(owner.tags, click.KeyOfTag(tag))
		}
		if f.query.Tag == "" || slices.Contains(owner.tags, wanted) {
			f.known[l.ID] = owner
		}
	})
}
