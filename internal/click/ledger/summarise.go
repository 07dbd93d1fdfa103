package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/click"
	"hopline/internal/platform/mongodb"
)

// hoursAtOnce bounds the summaries in memory, since imported clicks may span years.
const hoursAtOnce = 1000

// summarise adds a stream's unsummarised chunks to its hours and days, and advances head.Summarised.
// It needs no lease, because each summary is replaced only if it is still the one that was read.
func (l *Ledger) summarise(ctx context.Context, head *Head) error {
	if head.Summarised == head.Chunked {
		return nil
	}
	chunks, err := mongodb.FindAll[Chunk](ctx, l.chunks, head.Stream.chunksBetween(head.Summarised, head.Chunked))
	if err != nil {
		return err
	}

	var hours []int64
	for _, chunk := range chunks {
		hours = append(hours, chunk.Hours...)
	}
	openDay := head.OpenDay
	if hours = distinct(hours); len(hours) > 0 {
		openDay = max(openDay, Floor(hours[len(hours)-1], Day))
	}
	// The day that was open gets its splits, whether or not it has new clicks.
	var closed []Period
	if head.OpenDay != 0 && openDay > head.OpenDay {
		closed = []Period{PeriodAt(head.Stream, head.OpenDay, Day)}
	}
	for len(hours) > 0 {
		n, _ := slices.BinarySearch(hours, Floor(hours[min(len(hours), hoursAtOnce)-1], Day)+Day)
		var days []Period
		if closed != nil && closed[0].Start <= hours[n-1] {
			days, closed = closed, nil
		}
		if err := l.summariseHours(ctx, head, chunks, hours[:n], days, openDay); err != nil {
			return err
		}
		hours = hours[n:]
	}
	head.Summarised, head.OpenDay = head.Chunked, openDay
	update := bson.M{"$max": bson.M{"summarised": head.Summarised, "openDay": head.OpenDay}}
	if l.canMerge(head) {
		update["$unset"] = bson.M{"nothingToMerge": ""}
	}
	_, err = l.heads.UpdateOne(ctx, bson.M{"_id": head.Stream, "erased": bson.M{"$ne": true}}, update)
	if err != nil {
		return fmt.Errorf("record that %q is summarised: %w", head.Stream, err)
	}
	return nil
}

// summariseHours adds the chunks' clicks of some whole days, which have them in these hours. It also rewrites further days.
func (l *Ledger) summariseHours(ctx context.Context, head *Head, chunks []Chunk, within []int64, further []Period, openDay int64) error {
	touched := map[Period]bool{}
	for _, day := range further {
		touched[day] = true
	}
	for _, hour := range within {
		touched[PeriodAt(head.Stream, hour, Hour)], touched[PeriodAt(head.Stream, hour, Day)] = true, true
	}
	stored, err := l.readSummaries(ctx, slices.Collect(maps.Keys(touched)), allParts)
	if err != nil {
		return err
	}

	summariser := newSummariser(head.Stream, stored)
	for period := range touched {
		summariser.builderOf(period)
	}
	from, to := within[0], within[len(within)-1]+Hour
	for i := range chunks {
		if !slices.ContainsFunc(chunks[i].Hours, func(hour int64) bool { return from <= hour && hour < to }) {
			continue
		}
		if err := summariser.count(&chunks[i], func(c *click.Row) bool { return from <= c.At && c.At < to }); err != nil {
			return err
		}
	}
	hours, days, err := summariser.finish(head, head.Chunked)
	if err != nil {
		return err
	}
	if err := l.addSplits(ctx, days, hours, openDay); err != nil {
		return err
	}
	// A reader finds hours through their day, so they are written first.
	if err := l.writeSummaries(ctx, hours, stored); err != nil {
		return err
	}
	return l.writeSummaries(ctx, days, stored)
}

// addSplits sets the Splits of the days before openDay. It takes each hour from fresh, or else from MongoDB.
func (l *Ledger) addSplits(ctx context.Context, days, fresh map[Period]*Summary, openDay int64) error {
	var closed []*Summary
	var missing []Period
	for _, day := range days {
		if day.Start < openDay {
			closed = append(closed, day)
			missing = append(missing, slices.DeleteFunc(day.Hours(), func(hour Period) bool { return fresh[hour] != nil })...)
		}
	}
	hours, err := l.readSummaries(ctx, missing, Parts{Visitors: true})
	if err != nil {
		return err
	}
	maps.Copy(hours, fresh)
	for _, day := range closed {
		if day.Splits, err = splitsOf(day, hours); err != nil {
			return err
		}
	}
	return nil
}

// writeSummaries replaces each summary that was read, and fails if another worker has changed one since.
func (l *Ledger) writeSummaries(ctx context.Context, summaries, read map[Period]*Summary) error {
	if len(summaries) == 0 {
		return nil
	}
	writes := make([]mongo.WriteModel, 0, len(summaries))
	for period, s := range summaries {
		if old := read[period]; old != nil {
			writes = append(writes, mongo.NewReplaceOneModel().SetFilter(bson.M{"_id": s.ID, "through": old.Through}).SetReplacement(s))
		} else {
			writes = append(writes, mongo.NewInsertOneModel().SetDocument(s))
		}
	}
	result, err := l.summaries.BulkWrite(ctx, writes, unordered)
	if err == nil && result.MatchedCount+result.InsertedCount < int64(len(writes)) {
		err = errConflict
	}
	if err != nil {
		return fmt.Errorf("write summaries: %w", err)
	}
	return nil
}

// summariser counts one stream's clicks into the summaries of their hours and days.
type summariser struct {
	stream   Stream
	stored   map[Period]*Summary
	builders map[Period]*summaryBuilder
	clicks   click.List
}

func newSummariser(stream Stream, stored map[Period]*Summary) *summariser {
	return &summariser{stream: stream, stored: stored, builders: map[Period]*summaryBuilder{}}
}

func (c *summariser) builderOf(period Period) *summaryBuilder {
	if c.builders[period] == nil {
		c.builders[period] = newSummaryBuilder(period, c.stored[period])
	}
	return c.builders[period]
}

func (c *summariser) count(chunk *Chunk, wanted func(*click.Row) bool) error {
	c.clicks.Reset()
	if err := chunk.unpack(&c.clicks); err != nil {
		return err
	}
	c.clicks.Keep(wanted)
	for rest := c.clicks.Rows; len(rest) > 0; {
		hour, length := Floor(rest[0].At, Hour), 1
		for length < len(rest) && hour <= rest[length].At && rest[length].At < hour+Hour {
			length++
		}
		for _, period := range [...]int64{Hour, Day} {
			if err := c.builderOf(PeriodAt(c.stream, hour, period)).add(&c.clicks, rest[:length]); err != nil {
				return err
			}
		}
		rest = rest[length:]
	}
	return nil
}

func (c *summariser) finish(head *Head, through int64) (hours, days map[Period]*Summary, err error) {
	hours, days = map[Period]*Summary{}, map[Period]*Summary{}
	for period, d := range c.builders {
		into := days
		if period.Length == Hour {
			into = hours
		}
		if into[period], err = d.finish(head.Workspace, through); err != nil {
			return nil, nil, err
		}
	}
	return hours, days, nil
}
