package stats_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/platform/fault"
)

func TestAQueryThatWouldHoldTooMuchIsRefused(t *testing.T) {
	t.Parallel()
	start := at("2026-03-01T00:00:00Z")
	w := newWorld(t, start.Add(time.Hour), ledger.Sizes{})
	id := w.createLink(w.caller, "busy")
	clicks := clicksAt(id, start, time.Second, 3000)
	for i := range clicks {
		clicks[i].Bot, clicks[i].Traits = false, click.Traits{click.Country: "GB", click.Referrer: strconv.Itoa(i) + ".example"}
	}
	w.deliver(clicks...)
	w.fold()

	// Each of these counts 3,000 referrers of its own.
	ask := func(queries int) error {
		q := stats.LinkQuery{ID: id, Query: stats.Query{From: start, TimeZone: "UTC", Filter: stats.Filter{Country: "GB"}, Want: stats.Want{Breakdowns: click.Referrer.Set()}}}
		_, errs := w.analytics.Links(t.Context(), w.caller, slices.Repeat([]stats.LinkQuery{q}, queries))
		return errs[0]
	}
	require.NoError(t, ask(100))
	err := ask(200)
	assert.Equal(t, fault.TooComplex, fault.CodeOf(err))
	assert.ErrorContains(t, err, "MB of memory")
}
