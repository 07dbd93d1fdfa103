package ledger

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click"
)

// clickKey is a hash of what every format says alike of a click: its link, its second and its referrer.
// Where a link has only summaries left, it is a hash of the link and the quarter-hour.
//
// Clicks with one key cannot be told apart, so they are counted. A file's third is new if the link has fewer than three.
type clickKey uint64

var keySeed = maphash.MakeSeed()

type keyParts struct {
	stream   Stream
	at       int64
	referrer string
	quarter  bool
}

func keyOf(stream Stream, clicks *click.List, c *click.Row) clickKey {
	return clickKey(maphash.Comparable(keySeed, keyParts{stream: stream, at: Floor(c.At, 1000), referrer: clicks.Text(c.Codes[click.Referrer.Column()])}))
}

func quarterKeyOf(stream Stream, at int64) clickKey {
	return clickKey(maphash.Comparable(keySeed, keyParts{stream: stream, at: Floor(at, Quarter), quarter: true}))
}

func streamOf(clicks *click.List, c *click.Row) Stream {
	return Stream(clicks.Text(c.Codes[click.LinkColumn]))
}

// seenClicks has both keys of each click so far, sorted within each batch. A map would take three times the memory.
type seenClicks [][]clickKey

func (s *seenClicks) add(clicks *click.List) {
	keys := make([]clickKey, 0, 2*len(clicks.Rows))
	for i := range clicks.Rows {
		c := &clicks.Rows[i]
		keys = append(keys, keyOf(streamOf(clicks, c), clicks, c), quarterKeyOf(streamOf(clicks, c), c.At))
	}
	slices.Sort(keys)
	*s = append(*s, keys)
}

func (s seenClicks) count(key clickKey) (n int64) {
	for _, keys := range s {
		for i, _ := slices.BinarySearch(keys, key); i < len(keys) && keys[i] == key; i++ {
			n++
		}
	}
	return n
}

// tally counts the clicks that have one key.
type tally struct {
	// stored are in the ledger, and own is how many of those the same run has added.
	stored, own int64
	// met are in the file, up to the click that is being compared.
	met int64
}

// comparison holds what the ledger has of some clicks' keys.
type comparison struct {
	*Ledger
	clicks  *click.List
	mark    click.Imported
	rowsOf  map[Stream][]*click.Row
	heads   map[Stream]*Head
	tallies map[clickKey]*tally
	// through has the Through of each summary that has been counted.
	through map[Period]int64
}

// compare reports for each click whether it is new, and returns those that the ledger lacks.
func (im *Import) compare(ctx context.Context, clicks *click.List) (isNew []bool, missing []click.Row, err error) {
	c := comparison{
		Ledger: im.ledger, clicks: clicks, mark: click.Imported(clicks.Text(clicks.Rows[0].Codes[click.ImportedColumn])),
		rowsOf: map[Stream][]*click.Row{}, heads: map[Stream]*Head{}, tallies: map[clickKey]*tally{}, through: map[Period]int64{},
	}
	for i := range clicks.Rows {
		stream := streamOf(clicks, &clicks.Rows[i])
		c.rowsOf[stream] = append(c.rowsOf[stream], &clicks.Rows[i])
	}
	for page := range slices.Chunk(slices.Sorted(maps.Keys(c.rowsOf)), c.Sizes.Page) {
		// Retention and merging may be rewriting the streams meanwhile.
		if err := c.Snapshot(ctx, func(ctx context.Context) error { return c.countStored(ctx, page) }); err != nil {
			return nil, nil, err
		}
	}
	// The clicks' links were found before any wait for a move.
	for _, head := range c.heads {
		if head.Workspace != im.workspace && !im.dryRun {
			return nil, nil, fmt.Errorf("link %q has left the workspace: %w", head.Stream, errConflict)
		}
	}
	for key, t := range c.tallies {
		if t.stored > 0 {
			t.met = im.earlier.count(key)
		}
	}
	isNew = make([]bool, len(clicks.Rows))
	for i := range clicks.Rows {
		r, t := &clicks.Rows[i], &tally{}
		if head := c.heads[streamOf(clicks, r)]; head != nil && head.mayHave(r.At) {
			t = c.tallies[head.keyOf(clicks, r)]
		}
		t.met++
		if isNew[i] = t.met > t.stored-t.own; t.met > t.stored {
			missing = append(missing, *r)
		}
	}
	return isNew, missing, nil
}

// mayHave reports whether a click at that time could have the key of one of the stream's.
func (h *Head) mayHave(at int64) bool {
	return Floor(h.Earliest, Quarter) <= at && Floor(at, Quarter) <= h.Latest
}

func (h *Head) hasExpired(at int64) bool { return Floor(at, Quarter) < h.ExpiredBefore }

func (h *Head) keyOf(clicks *click.List, c *click.Row) clickKey {
	if h.hasExpired(c.At) {
		return quarterKeyOf(h.Stream, c.At)
	}
	return keyOf(h.Stream, clicks, c)
}

// countStored makes a tally for each of the streams' clicks that they may have, and counts what they do have.
func (c *comparison) countStored(ctx context.Context, streams []Stream) error {
	heads, err := c.Heads(ctx, streams)
	if err != nil {
		return err
	}
	maps.Copy(c.heads, heads)
	var selections []Selection
	expired := map[Period]bool{}
	for stream, head := range heads {
		var hours hourSet
		for _, r := range c.rowsOf[stream] {
			if !head.mayHave(r.At) {
				continue
			}
			c.tallies[head.keyOf(c.clicks, r)] = &tally{}
			if hours.add(r.At); head.hasExpired(r.At) {
				expired[PeriodAt(stream, r.At, Day)] = true
			}
		}
		if hours == nil {
			head.Tail = nil
		} else if head.Chunked > 0 {
			selections = append(selections, Selection{bson.M{"stream": stream, "hours": bson.M{"$in": hours.take()}}})
		}
	}
	err = c.ScanSummaries(ctx, slices.Collect(maps.Keys(expired)), Parts{}, func(day *Summary) error {
		c.through[day.Period] = day.Through
		for slot := range day.Quarters.All {
			if t := c.tallies[quarterKeyOf(day.Stream, day.Start+slot.Index*Quarter)]; t != nil {
				t.stored += slot.People + slot.Bots
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	var stored click.List
	for _, head := range heads {
		for _, packed := range head.PackedTail() {
			if err := c.countSingle(head, packed, &stored); err != nil {
				return err
			}
		}
		head.Tail = nil
	}
	return c.ScanChunks(ctx, selections, comparedTexts, func(chunk *Chunk) error {
		if !heads[chunk.Stream].Holds(chunk) {
			return nil
		}
		return c.countSingle(heads[chunk.Stream], chunk.Packed(), &stored)
	})
}

var comparedTexts = click.View{Texts: click.Referrer.Set().Columns().With(click.ImportedColumn)}

// countSingle counts packed clicks, but for those that a summary has counted. stored is scratch space.
func (c *comparison) countSingle(head *Head, packed click.Packed, stored *click.List) error {
	stored.Reset()
	if err := stored.Unpack(packed, comparedTexts); err != nil {
		return err
	}
	for i := range stored.Rows {
		r := &stored.Rows[i]
		t := c.tallies[head.keyOf(stored, r)]
		if t == nil {
			continue
		}
		if !head.hasExpired(r.At) || r.Position >= c.through[PeriodAt(head.Stream, r.At, Day)] {
			t.stored++
		}
		if c.mark.SameRun(click.Imported(stored.Text(r.Codes[click.ImportedColumn]))) {
			t.own++
		}
	}
	return nil
}
