package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/mongodb"
)

// streamChange is what one round does to one stream.
type streamChange struct {
	stream    Stream
	workspace auth.WorkspaceID
	// clicks are rows of the round's list.
	clicks []*click.Row
	// earliest is the time of the earliest of them, or 0. An imported one counts as made now, since it is not late.
	earliest                 int64
	imported, cutTail, erase bool
}

// roundRun is the state of a worker that is applying a round.
type roundRun struct {
	*Ledger
	number  int64
	sizes   Sizes
	clicks  *click.List
	builder chunkBuilder
}

// apply adds a round's clicks to the streams that do not have them yet.
func (l *Ledger) apply(ctx context.Context, r round, clicks *click.List) error {
	if !r.Partition.OfLinks() {
		links, err := l.mark(ctx, clicks)
		if err == nil {
			err = l.noteStrays(ctx, r, clicks, links)
		}
		if err != nil {
			return err
		}
	}
	f := &roundRun{Ledger: l, number: r.Number, sizes: r.Sizes, clicks: clicks}
	changes := f.group(r)
	for page := range slices.Chunk(changes, r.Sizes.Page) {
		heads, err := f.applyPage(ctx, page)
		switch {
		case err != nil || !r.Partition.OfLinks():
		case len(changes) <= l.Sizes.Copied || len(r.Cuts) > 0:
			err = l.copyTotals(ctx, heads)
		default:
			err = l.copyTotalsLater(ctx, r.Number, earliestOf(page), heads)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// group sorts the round's work by stream, in the same order each time.
func (f *roundRun) group(r round) []*streamChange {
	changes := map[Stream]*streamChange{}
	changeTo := func(stream string) *streamChange {
		if changes[Stream(stream)] == nil {
			changes[Stream(stream)] = &streamChange{stream: Stream(stream)}
		}
		return changes[Stream(stream)]
	}
	streams := click.WorkspaceColumn
	if r.Partition.OfLinks() {
		streams = click.LinkColumn
	}
	changeOf, now := click.ByColumn(f.clicks, streams, changeTo), f.Now().UnixMilli()
	for i := range f.clicks.Rows {
		c := &f.clicks.Rows[i]
		a := changeOf(c)
		a.workspace = auth.WorkspaceID(f.clicks.Text(c.Codes[click.WorkspaceColumn]))
		at := c.At
		if c.Codes[click.ImportedColumn] != 0 {
			at, a.imported = now, true
		}
		a.clicks, a.earliest = append(a.clicks, c), earlier(a.earliest, at)
	}
	for _, o := range r.Cuts {
		a := changeTo(string(o.Stream))
		a.workspace, a.cutTail, a.erase = o.Workspace, true, o.Erase
	}
	return slices.SortedFunc(maps.Values(changes), func(a, b *streamChange) int { return cmp.Compare(a.stream, b.stream) })
}

func earliestOf(page []*streamChange) int64 {
	return slices.MinFunc(page, func(a, b *streamChange) int { return cmp.Compare(a.earliest, b.earliest) }).earliest
}

// pageWrites is what a round writes for a page of streams.
type pageWrites struct {
	chunks      []*Chunk
	newHeads    []*Head
	headUpdates []mongo.WriteModel
}

// applyPage writes chunks, then heads, then summaries. Readers ignore a chunk until its head covers it,
// so stopping in between is safe. It returns the updated heads, whose tails must not be read.
func (f *roundRun) applyPage(ctx context.Context, page []*streamChange) ([]*Head, error) {
	heads, err := f.headsFor(ctx, page)
	if err != nil {
		return nil, err
	}
	origins, err := f.originsFor(ctx, page, heads)
	if err != nil {
		return nil, err
	}
	var writes pageWrites
	for i, a := range page {
		if heads[i].Round < f.number {
			if err := f.extend(heads[i], a, origins, &writes); err != nil {
				return nil, fmt.Errorf("stream %q: %w", a.stream, err)
			}
		}
	}
	// An id that is taken means that an earlier attempt at the round made that write.
	if err := mongodb.InsertMissing(ctx, f.chunks, writes.chunks); err != nil {
		return nil, err
	}
	if err := mongodb.InsertMissing(ctx, f.heads, writes.newHeads); err != nil {
		return nil, err
	}
	if len(writes.headUpdates) > 0 {
		if _, err := f.heads.BulkWrite(ctx, writes.headUpdates, unordered); err != nil {
			return nil, fmt.Errorf("update heads: %w", err)
		}
	}
	for _, head := range heads {
		if head.SummariseAt == 0 && head.Chunked-head.Summarised >= int64(f.sizes.Unsummarised) {
			if err := f.summarise(ctx, head); err != nil {
				return nil, err
			}
		}
	}
	return heads, nil
}

// headsFor returns a head for each change. It reads only the tails that are about to be cut into chunks.
func (f *roundRun) headsFor(ctx context.Context, page []*streamChange) ([]*Head, error) {
	streams := make([]Stream, len(page))
	for i, a := range page {
		streams[i] = a.stream
	}
	found, err := f.HeadsWithoutTails(ctx, streams)
	if err != nil {
		return nil, err
	}
	var cut []Stream
	for _, a := range page {
		if head := found[a.stream]; head != nil && head.Round < f.number && head.Length > head.Chunked && f.cutsTail(head, a) {
			cut = append(cut, a.stream)
		}
	}
	withTails, err := f.Heads(ctx, cut)
	if err != nil {
		return nil, err
	}
	heads := make([]*Head, len(page))
	for i, a := range page {
		if heads[i] = cmp.Or(withTails[a.stream], found[a.stream]); heads[i] == nil {
			heads[i] = &Head{Stream: a.stream, Workspace: a.workspace}
		}
	}
	return heads, nil
}

// originsFor reads the links that have clicks in this round, and whose heads have no marks yet.
func (f *roundRun) originsFor(ctx context.Context, page []*streamChange, heads []*Head) (map[Stream]totals.Origin, error) {
	var ids []link.ID
	for i, head := range heads {
		if id, ok := head.Stream.Link(); ok && head.Marks == nil && len(page[i].clicks) > 0 {
			ids = append(ids, id)
		}
	}
	origins := make(map[Stream]totals.Origin, len(ids))
	return origins, f.Links.EachOrigin(ctx, ids, func(origin totals.Origin) { origins[OfLink(origin.ID)] = origin })
}
