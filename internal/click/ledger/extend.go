package ledger

import (
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/click"
	"hopline/internal/link/totals"
)

func (f *roundRun) cutsTail(head *Head, a *streamChange) bool {
	return a.cutTail || head.Length-head.Chunked+int64(len(a.clicks)) > int64(f.sizes.Tail)
}

// extend applies the change to head, and adds the writes that do the same in MongoDB.
func (f *roundRun) extend(head *Head, a *streamChange, origins map[Stream]totals.Origin, writes *pageWrites) error {
	before := *head
	if origin, read := origins[head.Stream]; read {
		head.Marks, head.Created = []byte(click.NewMarks(origin.Tags)), origin.Created
	}
	var pack []byte
	switch {
	case head.Erased:
		f.appendClicks(head, a, func(*click.Click) {})
	case f.cutsTail(head, a):
		chunks, err := f.cutChunks(head, a)
		if err != nil {
			return err
		}
		writes.chunks = append(writes.chunks, chunks...)
	default:
		f.appendClicks(head, a, f.builder.clicks.Add)
		head.TailSince = earlier(head.TailSince, f.builder.clicks.Earliest())
		pack = f.builder.clicks.Take()
	}
	if head.FirstPerson < before.FirstPerson {
		head.FormerFirst = max(head.FormerFirst, before.FirstPerson)
	}
	if a.imported && head.Length-head.Summarised >= int64(f.sizes.Unsummarised) {
		head.SummariseAt = earlier(head.SummariseAt, f.summariseAt(head.Stream))
	}
	if a.erase || head.Erased {
		// The workspace's count of clicked links still needs the time of the first click.
		*head = Head{Stream: head.Stream, Workspace: head.Workspace, Erased: true, Totals: Totals{FirstPerson: head.FirstPerson}}
	}
	head.Round, head.Tail = f.number, nil

	if before.Round > 0 {
		writes.headUpdates = append(writes.headUpdates, headUpdate(&before, head, pack))
		return nil
	}
	if pack != nil {
		head.Tail = [][]byte{pack}
	}
	writes.newHeads = append(writes.newHeads, head)
	return nil
}

// appendClicks gives each new click its position, adds it to the totals, and passes it to keep without
// the fields that the stream does not store.
func (f *roundRun) appendClicks(head *Head, a *streamChange, keep func(*click.Click)) {
	_, ofLink := a.stream.Link()
	var c click.Click
	for _, row := range a.clicks {
		f.clicks.Load(row, &c)
		c.Position, c.Workspace = head.Length, ""
		if ofLink {
			c.Link = ""
		}
		head.Length++
		head.add(&c, ofLink)
		if ofLink && c.Imported.ExplainsTotal() {
			head.Explained++
		}
		keep(&c)
	}
}

// cutChunks moves the tail and the new clicks into chunks of equal size.
func (f *roundRun) cutChunks(head *Head, a *streamChange) ([]*Chunk, error) {
	var tail click.List
	if err := unpackTail(head, &tail); err != nil {
		return nil, err
	}
	total := len(tail.Rows) + len(a.clicks)
	if total == 0 {
		return nil, nil
	}
	size := ceilDiv(total, ceilDiv(total, f.sizes.Chunk))
	end := head.Length + int64(len(a.clicks))

	var chunks []*Chunk
	keep := func(c *click.Click) {
		f.builder.add(c)
		if f.builder.clicks.Len() == size || c.Position+1 == end {
			chunks = append(chunks, f.builder.take(head.Stream, head.Workspace, c.Position+1))
		}
	}
	for c := range tail.All {
		keep(c)
	}
	f.appendClicks(head, a, keep)
	head.Chunked, head.TailSince = end, 0
	return chunks, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// headUpdate writes only the fields that a round changed, because maintenance may be setting the others.
// Repeating it changes nothing that a reader sees, however much later that is.
func headUpdate(before, after *Head, pack []byte) mongo.WriteModel {
	filter := bson.D{{Key: "_id", Value: after.Stream}, {Key: "round", Value: before.Round}}
	if after.Erased {
		// A tail that is null makes a late repeat of an earlier write fail.
		erased := bson.M{"workspace": after.Workspace, "round": after.Round, "erased": true, "tail": nil}
		if after.FirstPerson != 0 {
			erased["firstPerson"] = after.FirstPerson
		}
		return mongo.NewReplaceOneModel().SetFilter(filter).SetReplacement(erased)
	}

	var raise, lower bson.D
	changed := func(to *bson.D, field string, was, is int64) {
		if is != was && is != 0 {
			*to = append(*to, bson.E{Key: field, Value: is})
		}
	}
	changed(&raise, "round", before.Round, after.Round)
	changed(&raise, "length", before.Length, after.Length)
	changed(&raise, "chunked", before.Chunked, after.Chunked)
	changed(&raise, "people", before.People, after.People)
	changed(&raise, "bots", before.Bots, after.Bots)
	changed(&raise, "lastPerson", before.LastPerson, after.LastPerson)
	changed(&raise, "latest", before.Latest, after.Latest)
	changed(&raise, "formerFirst", before.FormerFirst, after.FormerFirst)
	changed(&raise, "explained", before.Explained, after.Explained)
	changed(&lower, "summariseAt", 0, after.SummariseAt) // Maintenance may have cleared it since the head was read.
	changed(&lower, "firstPerson", before.FirstPerson, after.FirstPerson)
	changed(&lower, "earliest", before.Earliest, after.Earliest)
	changed(&lower, "tailSince", before.TailSince, after.TailSince)
	update := bson.D{{Key: "$max", Value: raise}}
	if lower != nil {
		update = append(update, bson.E{Key: "$min", Value: lower})
	}

	if before.Marks == nil && after.Marks != nil {
		update = append(update, bson.E{Key: "$set", Value: bson.M{"marks": after.Marks, "created": after.Created}})
	}

	if pack == nil {
		update = append(update, bson.E{Key: "$unset", Value: bson.D{{Key: "tail", Value: ""}, {Key: "tailSince", Value: ""}}})
	} else {
		update = append(update, bson.E{Key: "$push", Value: bson.D{{Key: "tail", Value: pack}}})
		// This is the usual write, and matching the id alone halves its cost. A repeat of it
		// raises and lowers nothing, and [Head.PackedTail] skips the item that it adds.
		if _, ofLink := after.Stream.Link(); ofLink {
			filter = filter[:1]
		}
	}
	// UpdateMany is not a retryable write, unlike UpdateOne, which saves MongoDB a quarter of its cost.
	return mongo.NewUpdateManyModel().SetFilter(filter).SetUpdate(update)
}
