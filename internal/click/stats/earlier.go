package stats

import "time"

// Earlier names a period to compare a range with. The values are part of the public API.
type Earlier string

// The earlier periods.
const (
	// PeriodBefore ends where the range starts. It has as many calendar months or days as the range, if
	// that is made of whole ones, and otherwise the same length.
	PeriodBefore Earlier = "PERIOD_BEFORE"
	YearBefore   Earlier = "YEAR_BEFORE"
)

// of returns the earlier period of a range, whose ends are in the query's zone. If the range is not over,
// it returns only as much of that period as has passed of the range.
func (e Earlier) of(from, to, now time.Time) (start, end time.Time) {
	zone := from.Location()
	first, last := dateAt(from.UnixMilli(), zone), dateAt(to.UnixMilli(), zone)
	length := to.Sub(from)
	back := func(t time.Time) time.Time { return t.Add(-length) }
	switch wholeDays := StartOfDate(first, zone).Equal(from) && StartOfDate(last, zone).Equal(to); {
	case e == YearBefore:
		back = backBy(12, 0)
	case wholeDays && first.Day() == 1 && last.Day() == 1:
		back = backBy(12*(last.Year()-first.Year())+int(last.Month()-first.Month()), 0)
	case wholeDays:
		back = backBy(0, int((last.Unix()-first.Unix())/(24*60*60)))
	}
	if passed := now.Add(time.Minute).Truncate(time.Minute).In(zone); passed.Before(to) {
		to = passed
	}
	if start, end = back(from), back(to); end.Before(start) {
		end = start
	}
	return start, end
}

// backBy returns a function that gives the same time on the clock, so many months or days earlier. A day
// that the earlier month lacks gives that month's end.
func backBy(months, days int) func(time.Time) time.Time {
	return func(t time.Time) time.Time {
		zone := t.Location()
		own := dateAt(t.UnixMilli(), zone)
		date := own.AddDate(0, -months, -days)
		switch {
		case months > 0 && date.Day() != own.Day():
			return StartOfDate(date.AddDate(0, 0, 1-date.Day()), zone)
		case StartOfDate(own, zone).Equal(t):
			return StartOfDate(date, zone)
		default:
			return time.Date(date.Year(), date.Month(), date.Day(), t.Hour(), t.Minute(), 0, 0, zone)
		}
	}
}
