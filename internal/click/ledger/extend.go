package ledger

import (
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/click"
)

func (f *roundRun) cutsTail(head *Head, a *streamChange) bool {
	return a.cutTail || head.Length-head.Chunked+int64(len(a.clicks)) > int64(f.sizes.Tail)
}

// extend applies the change to head, and returns the head's write and the chunks that do the same in MongoDB.
func (f *roundRun) extend(head *Head, a *streamChange) (mongo.WriteModel, []*Chunk, error) {
	before := *head
	var chunks []*Chunk
	var pack []byte
	switch {
	case head.Erased:
		f.appendClicks(head, a, func(*click.Click) {})
	case f.cutsTail(head, a):
		var err error
		if chunks, err = f.cutChunks(head, a); err != nil {
			return nil, nil, err
		}
	default:
		f.appendClicks(head, a, f.builder.clicks.Add)
		head.TailSince = earlier(head.TailSince, f.builder.clicks.Earliest())
		pack = f.builder.clicks.Take()
	}
	if a.erase || head.Erased {
		// The workspace's count of clicked links still needs the time of the first click.
		*head = Head{Stream: head.Stream, Workspace: head.Workspace, Erased: true, Totals: Totals{FirstPerson: head.FirstPerson}}
	}
	head.Round, head.Tail = f.number, nil

	if before.Round > 0 {
		return headUpdate(&before, head, pack), chunks, nil
	}
	first := *head
	if pack != nil {
		first.Tail = [][]byte{pack}
	}
	return mongo.NewInsertOneModel().SetDocument(&first), chunks, nil
}

// appendClicks gives each new click its position, adds it to the totals, and passes it to keep without
// the fields that the stream does not store.
func (f *roundRun) appendClicks(head *Head, a *streamChange, keep func(*click.Click)) {
	_, ofLink := a.stream.Link()
	var c click.Click
	for _, i := range a.clicks {
		f.clicks.Load(int(i), &c)
		c.Position, c.Workspace = head.Length, ""
		if ofLink {
			c.Link = ""
		} else if f.erased[c.Link] {
			anonymise(&c)
		}
		head.Length++
		head.add(&c, ofLink)
		keep(&c)
	}
}

// cutChunks moves the tail and the new clicks into chunks of equal size.
func (f *roundRun) cutChunks(head *Head, a *streamChange) ([]*Chunk, error) {
	var tail click.List
	if err := unpackAll(&tail, head.Tail); err != nil {
		return nil, err
	}
	total := tail.Len() + len(a.clicks)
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
	for _, c := range tail.All {
		keep(c)
	}
	f.appendClicks(head, a, keep)
	head.Chunked, head.TailSince = end, 0
	return chunks, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// headUpdate writes only the fields that a round changed, because maintenance may be setting the others.
// It matches only the round that was read, so repeating it changes nothing.
func headUpdate(before, after *Head, pack []byte) mongo.WriteModel {
	filter := bson.D{{Key: "_id", Value: after.Stream}, {Key: "round", Value: before.Round}}
	if after.Erased {
		return mongo.NewReplaceOneModel().SetFilter(filter).SetReplacement(after)
	}

	var set bson.D
	setChanged := func(field string, was, is int64) {
		if is != was && is != 0 {
			set = append(set, bson.E{Key: field, Value: is})
		}
	}
	setChanged("round", before.Round, after.Round)
	setChanged("length", before.Length, after.Length)
	setChanged("chunked", before.Chunked, after.Chunked)
	setChanged("people", before.People, after.People)
	setChanged("bots", before.Bots, after.Bots)
	setChanged("firstPerson", before.FirstPerson, after.FirstPerson)
	setChanged("lastPerson", before.LastPerson, after.LastPerson)
	setChanged("earliest", before.Earliest, after.Earliest)
	setChanged("latest", before.Latest, after.Latest)
	setChanged("tailSince", before.TailSince, after.TailSince)

	tail := bson.E{Key: "$unset", Value: bson.D{{Key: "tail", Value: ""}, {Key: "tailSince", Value: ""}}}
	if pack != nil {
		tail = bson.E{Key: "$push", Value: bson.D{{Key: "tail", Value: pack}}}
	}
	// UpdateMany is not a retryable write, unlike UpdateOne, which saves MongoDB a quarter of its cost.
	return mongo.NewUpdateManyModel().SetFilter(filter).SetUpdate(bson.D{{Key: "$set", Value: set}, tail})
}
