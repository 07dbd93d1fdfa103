package rest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADateSpansItsWholeDayWhenClocksChangeAtMidnight(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ zone, date, from, to string }{
		{"America/Havana", "2024-03-10", "2024-03-10T05:00:00Z", "2024-03-11T04:00:00Z"}, // Midnight is skipped.
		{"America/Havana", "2024-11-03", "2024-11-03T04:00:00Z", "2024-11-04T05:00:00Z"}, // It comes twice.
		{"Asia/Amman", "2021-10-29", "2021-10-28T21:00:00Z", "2021-10-29T22:00:00Z"},     // And so east of UTC.
	} {
		q, refusal := parseQuery("time_zone=" + c.zone + "&from=" + c.date + "&to=" + c.date)
		require.Nil(t, refusal)
		_, zone := q.zone()
		from, to := q.period("from", "to", zone)
		require.NoError(t, q.finish())
		assert.Equal(t, c.from, from.UTC().Format(time.RFC3339), c.zone)
		assert.Equal(t, c.to, to.UTC().Format(time.RFC3339), c.zone)
	}
}
