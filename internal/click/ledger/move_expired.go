package ledger

import (
	"context"
	"maps"
	"math"

	"github.com/axiomhq/hyperloglog"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// Of a day whose single clicks have expired, a link's own summaries say what it added to its workspace's.
// They are subtracted from the old workspace's summaries, and added to the new one's.

// expiredDays returns the days of which any of the links has only summaries.
func (l *Ledger) expiredDays(ctx context.Context, ids []link.ID) (days []int64, err error) {
	heads, err := l.expiredHeads(ctx, ids, 0)
	for i := 0; err == nil && i < len(heads); i++ {
		filter := heads[i].Stream.days()
		filter["start"] = bson.M{"$lt": heads[i].ExpiredBefore}
		var own []int64
		err = l.summaries.Distinct(ctx, "start", filter).Decode(&own)
		days = distinct(append(days, own...))
	}
	return days, err
}

// expiredHeads returns the heads of the links that have lost a click at or after that time to retention.
func (l *Ledger) expiredHeads(ctx context.Context, ids []link.ID, from int64) ([]Head, error) {
	return mongodb.FindAll[Head](ctx, l.heads, bson.M{"_id": bson.M{"$in": ids}, "expiredBefore": bson.M{"$gt": from}},
		options.Find().SetProjection(mongodb.Keys("expiredBefore", "earliest")))
}

// moveExpiredDay moves what the links' summaries have of one day.
func (l *Ledger) moveExpiredDay(ctx context.Context, m *move) error {
	day, from, to := m.Expired[0], OfWorkspace(m.From), OfWorkspace(m.To)
	moved, err := l.sumExpiredDay(ctx, m.Links, day)
	if err != nil {
		return err
	}
	// A cut gives a workspace a head if it has none.
	if heads, err := l.HeadsWithoutTails(ctx, []Stream{from, to}); err != nil {
		return err
	} else if len(heads) < 2 {
		if err := l.runCuts(ctx, []tailCut{{Stream: from, Workspace: m.From}, {Stream: to, Workspace: m.To}}); err != nil {
			return err
		}
	}
	m.Expired = m.Expired[1:]
	return l.betweenRounds(ctx, func(ctx context.Context) error {
		return l.commitStep(ctx, m,
			func(ctx context.Context) error {
				return l.changeExpiredDay(ctx, from, moved, (*summaryBuilder).subtract)
			},
			func(ctx context.Context) error { return l.changeExpiredDay(ctx, to, moved, (*summaryBuilder).merge) })
	}, from, to)
}

// expiredDay is what some links have of one day together.
type expiredDay struct {
	// sums has the day and its hours, by periods that name no stream.
	sums map[Period]*summaryBuilder
	// The clicks lie in [earliest, before).
	earliest, before int64
}

func (l *Ledger) sumExpiredDay(ctx context.Context, ids []link.ID, day int64) (*expiredDay, error) {
	heads, err := l.expiredHeads(ctx, ids, day)
	sum := &expiredDay{sums: map[Period]*summaryBuilder{}}
	var periods []Period
	for _, head := range heads {
		if head.Earliest < day+Day {
			periods = append(periods, PeriodAt(head.Stream, day, Day))
			sum.earliest, sum.before = earlier(sum.earliest, max(head.Earliest, day)), max(sum.before, min(head.ExpiredBefore, day+Day))
		}
	}
	for err == nil && periods != nil {
		var hours []Period
		err = l.ScanSummaries(ctx, periods, allParts, func(s *Summary) error {
			if s.Length == Day {
				hours = append(hours, s.Hours()...)
			}
			period := PeriodAt("", s.Start, s.Length)
			if sum.sums[period] == nil {
				sum.sums[period] = newSummaryBuilder(period, nil)
			}
			return sum.sums[period].addSummary(s)
		})
		periods = hours
	}
	return sum, err
}

// changeExpiredDay applies change to each of a workspace's summaries of the day, and corrects its totals to match.
func (l *Ledger) changeExpiredDay(ctx context.Context, stream Stream, moved *expiredDay, change func(of, by *summaryBuilder) error) error {
	head, err := l.headWithoutTail(ctx, stream)
	if err != nil || head.Erased || len(moved.sums) == 0 {
		return err
	}
	var periods []Period
	for period := range moved.sums {
		periods = append(periods, PeriodAt(stream, period.Start, period.Length))
	}
	stored, err := l.readSummaries(ctx, periods, allParts)
	if err != nil {
		return err
	}
	summariser := newSummariser(stream, stored)
	for period, sum := range moved.sums {
		builder := summariser.builderOf(PeriodAt(stream, period.Start, period.Length))
		builder.minutes = nil
		if err := change(builder, sum); err != nil {
			return err
		}
	}
	hours, days, err := summariser.finish(head, head.Summarised)
	if err == nil {
		err = l.addSplits(ctx, days, hours, math.MaxInt64)
	}
	if maps.Copy(hours, days); err == nil {
		err = l.writeSummaries(ctx, hours, stored)
	}
	if err != nil {
		return err
	}
	day := PeriodAt(stream, moved.earliest, Day)
	was, is := stored[day].clicks(), days[day].clicks()
	_, err = l.heads.UpdateByID(ctx, stream, bson.M{
		"$inc": bson.M{"moved.people": is.People - was.People, "moved.bots": is.Bots - was.Bots},
		"$min": bson.M{"earliest": moved.earliest},
		"$max": bson.M{"latest": moved.before - 1, "expiredBefore": moved.before},
	})
	return err
}

// addSummary adds another stream's summary of the same period, but for its minutes.
func (d *summaryBuilder) addSummary(s *Summary) (err error) {
	other := &summaryBuilder{quarters: unpackSeries(s.Quarters, s.Length/Quarter), counts: NewCounts(click.EveryDimension)}
	s.AddBreakdowns(other.counts)
	for quarter := range other.sketches {
		if other.sketches[quarter], err = s.Visitors(int64(quarter)); err != nil {
			return err
		}
	}
	return d.merge(other)
}

func (d *summaryBuilder) merge(other *summaryBuilder) error {
	for i, slot := range other.quarters {
		d.quarters[i].People += slot.People
		d.quarters[i].Bots += slot.Bots
	}
	for dimension := range click.Dimensions {
		for value, clicks := range other.counts[dimension] {
			d.counts.add(dimension, value, clicks)
		}
	}
	for quarter, visitors := range other.sketches {
		if visitors == nil {
			continue
		}
		own, err := d.sketchOf(int64(quarter))
		if err == nil {
			err = own.Merge(visitors)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// subtract takes away clicks that the summary has counted. A sketch cannot lose single visitors,
// so a quarter-hour keeps them all unless no person's click is left in it.
func (d *summaryBuilder) subtract(other *summaryBuilder) error {
	for i, slot := range other.quarters {
		own := &d.quarters[i]
		own.People, own.Bots = max(0, own.People-slot.People), max(0, own.Bots-slot.Bots)
		if own.People == 0 && slot.People > 0 && d.base.Length == Hour {
			d.sketches[i] = hyperloglog.New()
		}
	}
	d.counts.subtract(other.counts)
	return nil
}
