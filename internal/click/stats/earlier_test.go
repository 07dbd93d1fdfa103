package stats

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEarlierPeriodMatchesTheRangeOnTheCalendar(t *testing.T) {
	t.Parallel()
	const over = "2030-01-01 00:00"
	for name, c := range map[string]struct {
		earlier                         Earlier
		zone, from, to, now, start, end string
	}{
		"a whole month":                   {PeriodBefore, "UTC", "2026-03-01 00:00", "2026-04-01 00:00", over, "2026-02-01 00:00", "2026-03-01 00:00"},
		"a short month after a long one":  {PeriodBefore, "Asia/Kathmandu", "2026-02-01 00:00", "2026-03-01 00:00", over, "2026-01-01 00:00", "2026-02-01 00:00"},
		"this month so far":               {PeriodBefore, "Asia/Seoul", "2026-03-01 00:00", "2026-04-01 00:00", "2026-03-10 14:29", "2026-02-01 00:00", "2026-02-10 14:30"},
		"past the end of a shorter month": {PeriodBefore, "UTC", "2026-03-01 00:00", "2026-04-01 00:00", "2026-03-30 09:00", "2026-02-01 00:00", "2026-03-01 00:00"},
		"this year so far":                {PeriodBefore, "UTC", "2026-01-01 00:00", "2027-01-01 00:00", "2026-06-15 11:59", "2025-01-01 00:00", "2025-06-15 12:00"},
		"a week over a change of clocks":  {PeriodBefore, "Europe/Paris", "2026-03-27 00:00", "2026-04-03 00:00", "2026-04-02 07:59", "2026-03-20 00:00", "2026-03-26 08:00"},
		"a day with no midnight":          {PeriodBefore, "America/Santiago", "2026-09-06 01:00", "2026-09-07 00:00", over, "2026-09-05 00:00", "2026-09-06 01:00"},
		"hours":                           {PeriodBefore, "UTC", "2026-03-01 10:00", "2026-03-01 13:00", "2026-03-01 12:14", "2026-03-01 07:00", "2026-03-01 09:15"},
		"a range that has not begun":      {PeriodBefore, "UTC", "2026-05-01 00:00", "2026-06-01 00:00", "2026-03-01 00:00", "2026-04-01 00:00", "2026-04-01 00:00"},
		"a year before":                   {YearBefore, "Europe/Paris", "2026-03-27 00:00", "2026-04-03 00:00", "2026-03-29 11:59", "2025-03-27 00:00", "2025-03-29 12:00"},
		"a year before a leap day":        {YearBefore, "UTC", "2028-02-01 00:00", "2028-03-01 00:00", "2028-02-29 12:00", "2027-02-01 00:00", "2027-03-01 00:00"},
	} {
		zone, _ := Zone(c.zone)
		parse := func(text string) time.Time {
			parsed, err := time.ParseInLocation("2006-01-02 15:04", text, zone)
			require.NoError(t, err)
			return parsed
		}
		from, to, err := Query{From: parse(c.from), To: parse(c.to), Earlier: c.earlier}.bounds(parse(c.now).Add(30*time.Second), zone)
		require.NoError(t, err)
		assert.Equal(t, [2]time.Time{parse(c.start), parse(c.end)}, [2]time.Time{time.UnixMilli(from).In(zone), time.UnixMilli(to).In(zone)}, name)
	}
}
