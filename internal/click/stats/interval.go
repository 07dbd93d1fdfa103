package stats

import (
	"time"

	"hopline/internal/click/ledger"
	"hopline/internal/platform/fault"
)

// Interval is the length of a timeline's buckets.
type Interval uint8

// Intervals is a set of them, joined with |.
type Intervals = Interval

// The intervals. Weeks start on Monday.
const (
	Minute Interval = 1 << iota
	Hour
	Day
	Week
	Month
)

// MaxPoints is the most buckets in a timeline.
const MaxPoints = 10_000

// Around returns the start and end of the bucket that holds t, as times in the zone.
func (i Interval) Around(t time.Time, zone *time.Location) (start, end time.Time) {
	first := i.startOf(t.UnixMilli(), zone)
	return time.UnixMilli(first).In(zone), time.UnixMilli(i.next(first, zone)).In(zone)
}

// starts returns the start of each bucket that overlaps [from, to).
func (i Interval) starts(from, to int64, zone *time.Location) ([]int64, error) {
	if from >= to {
		return nil, nil
	}
	var starts []int64
	for start := i.startOf(from, zone); start < to; start = i.next(start, zone) {
		if len(starts) == MaxPoints {
			return nil, fault.New(fault.TooComplex, "A timeline has at most %d points. Use a longer interval or a shorter range.", MaxPoints)
		}
		starts = append(starts, start)
	}
	return starts, nil
}

// Clocks change, and zones differ, by whole quarter-hours. So hours and days are found by stepping
// in quarters until the clock reads differently, which is right where midnight or an hour
// comes twice or not at all.

func (i Interval) startOf(t int64, zone *time.Location) int64 {
	switch i {
	case Minute:
		return ledger.Floor(t, ledger.Minute)
	case Hour:
		start := ledger.Floor(t, ledger.Quarter)
		for hourAt(start-ledger.Quarter, zone) == hourAt(t, zone) {
			start -= ledger.Quarter
		}
		return start
	default:
		return startOfDate(i.firstDate(dateAt(t, zone)), zone)
	}
}

func (i Interval) next(start int64, zone *time.Location) int64 {
	switch i {
	case Minute:
		return start + ledger.Minute
	case Hour:
		next := start + ledger.Quarter
		for hourAt(next, zone) == hourAt(start, zone) {
			next += ledger.Quarter
		}
		return next
	case Day:
		return startOfDate(dateAt(start, zone).AddDate(0, 0, 1), zone)
	case Week:
		return startOfDate(i.firstDate(dateAt(start, zone)).AddDate(0, 0, 7), zone)
	default:
		return startOfDate(i.firstDate(dateAt(start, zone)).AddDate(0, 1, 0), zone)
	}
}

// firstDate returns the first date of the day, week or month that holds date.
func (i Interval) firstDate(date time.Time) time.Time {
	switch i {
	case Week:
		return date.AddDate(0, 0, -(int(date.Weekday())+6)%7)
	case Month:
		return date.AddDate(0, 0, 1-date.Day())
	default:
		return date
	}
}

// clockHour tells one hour on the clock from another, also when it is repeated under a new offset.
type clockHour struct{ start, offset int64 }

func hourAt(t int64, zone *time.Location) clockHour {
	_, seconds := time.UnixMilli(t).In(zone).Zone()
	offset := int64(seconds) * 1000
	return clockHour{ledger.Floor(t+offset, ledger.Hour), offset}
}

// dateAt returns the zone's date at t, as that date's midnight in UTC.
func dateAt(t int64, zone *time.Location) time.Time {
	year, month, day := time.UnixMilli(t).In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// startOfDate returns the first moment at which the zone has reached the date.
func startOfDate(date time.Time, zone *time.Location) int64 {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone).UnixMilli()
	for dateAt(start, zone).Before(date) {
		start += ledger.Quarter
	}
	for !dateAt(start-ledger.Quarter, zone).Before(date) {
		start -= ledger.Quarter
	}
	return start
}
