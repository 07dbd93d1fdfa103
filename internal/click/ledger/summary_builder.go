package ledger

import (
	"fmt"
	"slices"

	"github.com/axiomhq/hyperloglog"

	"hopline/internal/auth"
	"hopline/internal/click"
)

const quartersInHour = Hour / Quarter

// summaryBuilder adds clicks to a summary.
type summaryBuilder struct {
	// base is the summary as it was read. Its Through is 0 if there was none.
	base              *Summary
	quarters, minutes []Slot
	counts            *Counts
	// sketches holds the visitors of each quarter-hour to which a click has been added.
	sketches [quartersInHour]*hyperloglog.Sketch
}

func newSummaryBuilder(period Period, stored *Summary) *summaryBuilder {
	if stored == nil {
		stored = &Summary{ID: period.id(), Period: period, Complete: true}
	}
	d := &summaryBuilder{base: stored, counts: NewCounts(click.EveryDimension), quarters: unpackSeries(stored.Quarters, period.Length/Quarter)}
	// If retention has removed an hour's minutes, they are not begun again: they would hold only late clicks.
	if period.Length == Hour && (len(stored.Quarters) == 0 || len(stored.Minutes) > 0) {
		d.minutes = unpackSeries(stored.Minutes, Hour/Minute)
	}
	stored.Breakdowns.AddTo(d.counts)
	return d
}

func unpackSeries(series Series, length int64) []Slot {
	slots := make([]Slot, length)
	for slot := range series.All {
		if slot.Index < length {
			slots[slot.Index] = slot
		}
	}
	return slots
}

// add counts some of the list's clicks, which are of the period and in order, but for those that the summary has already.
func (d *summaryBuilder) add(clicks *click.List, rows []click.Row) error {
	for len(rows) > 0 && rows[0].Position < d.base.Through {
		rows = rows[1:]
	}
	d.counts.Add(clicks, rows)
	for i := range rows {
		if err := d.addToSlots(&rows[i]); err != nil {
			return err
		}
	}
	return nil
}

func (d *summaryBuilder) addToSlots(c *click.Row) error {
	offset := c.At - d.base.Start
	d.quarters[offset/Quarter].count(c)
	if d.minutes != nil {
		d.minutes[offset/Minute].count(c)
	}
	if c.Bot || d.base.Length != Hour {
		return nil
	}

	visitors, err := d.sketchOf(offset / Quarter)
	if err == nil {
		AddVisitor(visitors, c.Visitor)
	}
	return err
}

// sketchOf returns the visitors of an hour's quarter, to be added to.
func (d *summaryBuilder) sketchOf(quarter int64) (*hyperloglog.Sketch, error) {
	if d.sketches[quarter] == nil {
		stored, err := d.base.Visitors(quarter)
		if err != nil {
			return nil, err
		}
		if d.sketches[quarter] = stored; stored == nil {
			d.sketches[quarter] = hyperloglog.New()
		}
	}
	return d.sketches[quarter], nil
}

func (s *Slot) count(c *click.Row) {
	if c.Bot {
		s.Bots++
	} else {
		s.People++
	}
}

// finish returns the summary, which now covers the stream up to the position through. It leaves Splits empty.
func (d *summaryBuilder) finish(workspace auth.WorkspaceID, through int64) (*Summary, error) {
	s := &Summary{
		ID: d.base.ID, Period: d.base.Period, Workspace: workspace, Through: max(through, d.base.Through),
		Quarters: packSeries(d.quarters), Minutes: packSeries(d.minutes), Breakdowns: packBreakdowns(d.counts), Complete: d.base.Complete,
	}
	if s.Length != Hour {
		return s, nil
	}
	s.Sketches = make([][]byte, quartersInHour)
	copy(s.Sketches, d.base.Sketches)
	for quarter, sketch := range d.sketches {
		if sketch == nil {
			continue
		}
		sketch.Estimate() // This packs a small sketch tightly.
		var err error
		if s.Sketches[quarter], err = sketch.MarshalBinary(); err != nil {
			return nil, fmt.Errorf("summary %s: %w", s.ID, err)
		}
	}
	return s, nil
}

// splitsOf works out a day's splits from its hours.
func splitsOf(day *Summary, hours map[Period]*Summary) (Splits, error) {
	type quarter struct {
		index, upToEnd, fromStart int64
		visitors                  *hyperloglog.Sketch
	}
	var quarters []*quarter
	for slot := range day.Quarters.All {
		hour := hours[PeriodAt(day.Stream, day.Start+slot.Index*Quarter, Hour)]
		if hour == nil {
			continue
		}
		visitors, err := hour.Visitors(slot.Index % quartersInHour)
		if err != nil {
			return nil, err
		}
		if visitors != nil {
			quarters = append(quarters, &quarter{index: slot.Index, visitors: visitors})
		}
	}

	forwards, backwards := hyperloglog.New(), hyperloglog.New()
	for _, q := range quarters {
		if err := forwards.Merge(q.visitors); err != nil {
			return nil, fmt.Errorf("summary %s: %w", day.ID, err)
		}
		q.upToEnd = int64(forwards.Estimate())
	}
	for _, q := range slices.Backward(quarters) {
		if err := backwards.Merge(q.visitors); err != nil {
			return nil, fmt.Errorf("summary %s: %w", day.ID, err)
		}
		q.fromStart = int64(backwards.Estimate())
	}
	var out uvarints
	for _, q := range quarters {
		out.add(q.index, q.upToEnd, q.fromStart)
	}
	return Splits(out), nil
}
