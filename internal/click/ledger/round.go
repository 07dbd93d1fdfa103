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
	"hopline/internal/platform/mongodb"
)

// streamChange is what one round does to one stream.
type streamChange struct {
	stream    Stream
	workspace auth.WorkspaceID
	// clicks are indexes into the round's list.
	clicks []int32
	// earliest is the time of the earliest of them, or 0.
	earliest       int64
	cutTail, erase bool
}

// roundRun is the state of a worker that is applying a round.
type roundRun struct {
	*Ledger
	number int64
	sizes  Sizes
	clicks *click.List
	// erased holds the erased links that have clicks in this round.
	erased  map[link.ID]bool
	builder chunkBuilder
}

// apply adds a round's clicks to the streams that do not have them yet.
func (l *Ledger) apply(ctx context.Context, r round, clicks *click.List) error {
	f := &roundRun{Ledger: l, number: r.Number, sizes: r.Sizes, clicks: clicks, erased: map[link.ID]bool{}}
	ofLinks, ofWorkspaces := f.group(r.Cuts)

	// Links come first, because their heads say which are erased. A workspace stores those clicks anonymised.
	for page := range slices.Chunk(ofLinks, r.Sizes.Page) {
		heads, err := f.applyPage(ctx, page)
		if err != nil {
			return err
		}
		if len(ofLinks) <= r.Sizes.Page {
			err = l.copyTotals(ctx, heads)
		} else {
			err = l.copyTotalsLater(ctx, r.Number, earliestOf(page), heads)
		}
		if err != nil {
			return err
		}
	}
	for page := range slices.Chunk(ofWorkspaces, r.Sizes.Page) {
		if _, err := f.applyPage(ctx, page); err != nil {
			return err
		}
	}
	return nil
}

// group sorts the round's work by stream, in the same order each time.
func (f *roundRun) group(cuts []tailCut) (ofLinks, ofWorkspaces []*streamChange) {
	changes := map[Stream]*streamChange{}
	changeTo := func(stream Stream, workspace auth.WorkspaceID) *streamChange {
		a := changes[stream]
		if a == nil {
			a = &streamChange{stream: stream, workspace: workspace}
			changes[stream] = a
		}
		return a
	}
	for i, c := range f.clicks.All {
		for _, stream := range [...]Stream{OfLink(c.Link), OfWorkspace(c.Workspace)} {
			a := changeTo(stream, c.Workspace)
			a.clicks, a.earliest = append(a.clicks, int32(i)), earlier(a.earliest, c.At)
		}
	}
	for _, o := range cuts {
		a := changeTo(o.Stream, o.Workspace)
		a.cutTail, a.erase = true, o.Erase
	}

	byStream := func(a, b *streamChange) int { return cmp.Compare(a.stream, b.stream) }
	for _, a := range slices.SortedFunc(maps.Values(changes), byStream) {
		if _, isLink := a.stream.Link(); isLink {
			ofLinks = append(ofLinks, a)
		} else {
			ofWorkspaces = append(ofWorkspaces, a)
		}
	}
	return ofLinks, ofWorkspaces
}

func earliestOf(page []*streamChange) (earliest int64) {
	for _, a := range page {
		if len(a.clicks) > 0 {
			earliest = earlier(earliest, a.earliest)
		}
	}
	return earliest
}

// applyPage writes chunks, then heads, then summaries. Readers ignore a chunk until its head covers it,
// so stopping in between is safe. It returns the updated heads, without their tails.
func (f *roundRun) applyPage(ctx context.Context, page []*streamChange) ([]*Head, error) {
	heads, err := f.headsFor(ctx, page)
	if err != nil {
		return nil, err
	}
	var chunkWrites, headWrites []mongo.WriteModel
	for i, a := range page {
		head := heads[i]
		if id, isLink := a.stream.Link(); isLink && head.Erased {
			f.erased[id] = true
		}
		if head.Round >= f.number {
			continue
		}
		write, chunks, err := f.extend(head, a)
		if err != nil {
			return nil, fmt.Errorf("stream %q: %w", a.stream, err)
		}
		headWrites = append(headWrites, write)
		for _, chunk := range chunks {
			chunkWrites = append(chunkWrites, mongo.NewInsertOneModel().SetDocument(chunk))
		}
	}
	if err := writeIgnoringDuplicates(ctx, f.chunks, chunkWrites); err != nil {
		return nil, err
	}
	if err := writeIgnoringDuplicates(ctx, f.heads, headWrites); err != nil {
		return nil, err
	}
	for _, head := range heads {
		if head.Chunked-head.Summarised >= int64(f.sizes.Unsummarised) {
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

// writeIgnoringDuplicates treats a duplicate key as success: an earlier attempt at the round made that write.
func writeIgnoringDuplicates(ctx context.Context, to *mongo.Collection, writes []mongo.WriteModel) error {
	if len(writes) == 0 {
		return nil
	}
	_, err := to.BulkWrite(ctx, writes, unordered)
	if _, err := mongodb.Duplicates(err); err != nil {
		return fmt.Errorf("write %s: %w", to.Name(), err)
	}
	return nil
}
