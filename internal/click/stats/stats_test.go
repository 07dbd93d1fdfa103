package stats_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

var noon = at("2024-06-10T12:00:00Z")

func sinceMay(want stats.Want) stats.Query {
	return stats.Query{From: at("2024-05-01T00:00:00Z"), To: noon, TimeZone: "UTC", Want: want}
}

func TestAHundredThousandReferrersLoseNoClick(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, ledger.Sizes{})
	id := w.createLink(w.caller, "spam")
	const distinct, popular = 100_000, 600
	clicks := clicksAt(id, noon.Add(-48*time.Hour), time.Second, distinct+popular)
	for i := range clicks {
		clicks[i].Traits[click.Referrer] = fmt.Sprintf("$site%d.example", i)
		// The one that matters comes after every summary is full.
		if i >= distinct {
			clicks[i].Traits[click.Referrer] = "popular.example"
		}
	}
	for _, some := range [][]click.Click{clicks[:40_000], clicks[40_000:95_000], clicks[95_000:]} {
		w.deliver(some...)
		w.fold()
	}

	r, err := w.report(id, sinceMay(everything))
	require.NoError(t, err)
	require.EqualValues(t, distinct+popular, r.Clicks)
	requireNear(t, distinct+popular, r.UniqueVisitors)
	slices, err := r.Breakdown(click.Referrer, 3)
	require.NoError(t, err)
	require.Len(t, slices, 4)
	assert.Equal(t, stats.Slice{Name: "popular.example", Clicks: popular, Share: popular / float64(r.Clicks)}, slices[0])
	assert.Equal(t, "(other)", slices[3].Name)
	assert.EqualValues(t, distinct-2, slices[3].Clicks)

	q := sinceMay(stats.Want{})
	q.Filter.Referrer = "$site99999.example"
	r, err = w.report(id, q)
	require.NoError(t, err)
	assert.EqualValues(t, 1, r.Clicks, "a referrer that no summary names can still be found")
}

func TestVisitorsAreWithinTwoPercentOnBusyDays(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, ledger.Sizes{})
	id := w.createLink(w.caller, "busy")
	clicks := clicksAt(id, noon.Add(-72*time.Hour), 4*time.Second, 64_000)
	for i := range clicks {
		clicks[i].Visitor = visitor(clicks[i].At, i%15_000)
	}
	w.deliver(clicks[:62_000]...)
	w.fold()
	w.deliver(clicks[62_000:]...)
	w.fold()

	for _, zone := range []string{"UTC", "Asia/Kathmandu"} {
		q := sinceMay(everything)
		q.TimeZone = zone
		r, err := w.report(id, q)
		require.NoError(t, err)
		requireEqualsCount(t, w.clicks, q, r)
		q.Filter.Country = "GB"
		r, err = w.report(id, q)
		require.NoError(t, err)
		requireEqualsCount(t, w.clicks, q, r)
	}
}

func TestTheRangeDefaultsToCreationAndTheEndOfThisMinute(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon.Add(10*time.Second), tiny)
	id := w.createLink(w.caller, "fresh")
	w.deliver(clicksAt(id, noon.Add(-3*time.Minute), 59*time.Second, 6)...)
	w.fold()

	r, err := w.report(id, stats.Query{DefaultFrom: noon.Add(-100 * time.Second), TimeZone: "UTC", Want: stats.Want{Timelines: stats.Minute}})
	require.NoError(t, err)
	assert.Equal(t, []stats.Point{
		{Start: noon.Add(-2 * time.Minute), Clicks: 1}, {Start: noon.Add(-time.Minute), Clicks: 1}, {Start: noon, Clicks: 1},
	}, r.Timeline(stats.Minute))

	r, err = w.report(id, stats.Query{DefaultFrom: noon, To: noon.Add(-time.Hour), TimeZone: "UTC", Want: everything})
	require.NoError(t, err, "a range that ends before the link was made is empty, not wrong")
	assert.Zero(t, r.Clicks)
	assert.Empty(t, r.Timeline(stats.Day))
}

func TestDaysStartWhereTheZoneSays(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	for _, c := range []struct{ zone, at, starts string }{
		{"America/New_York", "2024-11-04T04:30:00Z", "2024-11-03T04:00:00Z"},
		{"America/Sao_Paulo", "2018-11-04T12:00:00Z", "2018-11-04T03:00:00Z"}, // Midnight was skipped.
		{"America/Havana", "2024-11-03T12:00:00Z", "2024-11-03T04:00:00Z"},    // Midnight came twice.
		{"Pacific/Apia", "2011-12-30T12:00:00Z", "2011-12-30T10:00:00Z"},      // A whole day was skipped.
	} {
		r, err := w.report(" none", stats.Query{From: at(c.at), To: at(c.at).Add(time.Minute), TimeZone: c.zone, Want: everything})
		require.NoError(t, err)
		require.Len(t, r.Timeline(stats.Day), 1)
		assert.Equal(t, at(c.starts), r.Timeline(stats.Day)[0].Start, c.zone)
	}
}

func TestABadQueryIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	for says, c := range map[string]struct {
		change func(*stats.Query)
		code   fault.Code
	}{
		`"Mars/Olympus" is not a time zone`: {func(q *stats.Query) { q.TimeZone = "Mars/Olympus" }, fault.BadRequest},
		`"Local" is not a time zone`:        {func(q *stats.Query) { q.TimeZone = "Local" }, fault.BadRequest},
		`"" is not a time zone`:             {func(q *stats.Query) { q.TimeZone = "" }, fault.BadRequest},
		"starts after it ends":              {func(q *stats.Query) { q.From, q.To = q.To, q.From }, fault.BadRequest},
		"cannot be filtered on":             {func(q *stats.Query) { q.Filter.City = "(other)" }, fault.BadRequest},
		"at most 10000 points":              {func(q *stats.Query) { q.Want.Timelines = stats.Minute }, fault.TooComplex},
	} {
		q := sinceMay(everything)
		c.change(&q)
		_, err := w.report(" any", q)
		assert.ErrorContains(t, err, says)
		assert.Equal(t, c.code, fault.CodeOf(err), says)
	}

	r, err := w.report(" any", sinceMay(everything))
	require.NoError(t, err)
	for _, first := range []int{0, 251} {
		_, err = r.Breakdown(click.Country, first)
		assert.ErrorContains(t, err, "1 to 250")
	}
}

func TestStatisticsNeedTheirScopeAndWorkspace(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	id := w.createLink(w.caller, "ours")
	w.deliver(clicksAt(id, noon.Add(-time.Hour), time.Second, 3)...)
	w.fold()
	ask := []stats.LinkQuery{{ID: id, Query: sinceMay(everything)}}

	totals, err := w.analytics.Totals(t.Context(), w.caller, []link.ID{id})
	require.NoError(t, err)
	assert.Equal(t, stats.Totals{Clicks: 3, First: noon.Add(-time.Hour), Last: noon.Add(-time.Hour + 2*time.Second)}, totals[id])

	totals, err = w.analytics.Totals(t.Context(), callerIn("other"), []link.ID{id})
	require.NoError(t, err)
	assert.Zero(t, totals[id])
	reports, errs := w.analytics.Links(t.Context(), callerIn("other"), ask)
	require.NoError(t, errs[0])
	assert.Zero(t, reports[0].Clicks)

	reader := auth.Caller{ID: "reader", Workspace: w.caller.Workspace, Scopes: []auth.Scope{auth.ReadLinks}}
	_, ofTotals := w.analytics.Totals(t.Context(), reader, []link.ID{id})
	_, ofLinks := w.analytics.Links(t.Context(), reader, ask)
	_, ofWorkspace := w.analytics.Workspace(t.Context(), reader, ask[0].Query)
	_, ofTag := w.analytics.Tag(t.Context(), reader, "any", ask[0].Query)
	_, ofFeed := w.analytics.Feed(t.Context(), reader, stats.FeedQuery{First: 1})
	_, ofTop := w.analytics.TopLinks(t.Context(), reader, "", ask[0].Query, 1)
	for _, err := range []error{ofTotals, ofLinks[0], ofWorkspace, ofTag, ofFeed, ofTop} {
		assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	}
}

func TestManyLinksTakeNoMoreQueriesThanOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, ledger.Sizes{Tail: 6, Unsummarised: 20})
	q := sinceMay(everything)
	q.From = noon.Add(-30*time.Hour + 7*time.Minute)
	var queries []stats.LinkQuery
	for i := range 30 {
		id := link.Key("", fmt.Sprint("l", i))
		queries = append(queries, stats.LinkQuery{ID: id, Query: q})
		w.deliver(clicksAt(id, noon.Add(-30*time.Hour), 5*time.Minute, 25)...)
	}
	w.fold()

	queriesFor := func(some []stats.LinkQuery) int64 {
		before := w.reads.Load()
		reports, errs := w.analytics.Links(t.Context(), w.caller, some)
		for i := range some {
			require.NoError(t, errs[i])
			require.EqualValues(t, 23, reports[i].Clicks)
		}
		return w.reads.Load() - before
	}
	assert.Equal(t, queriesFor(queries[:1]), queriesFor(queries))
}

func TestAsOfWaitsForAnUnfoldedBatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	w.deliver(clicksAt(" a", noon.Add(-time.Hour), time.Second, 2)...)
	r, err := w.report(" a", sinceMay(everything))
	require.NoError(t, err)
	assert.Zero(t, r.Clicks)
	assert.True(t, r.AsOf.Before(noon.Add(-time.Hour)))

	w.fold()
	r, err = w.report(" a", sinceMay(everything))
	require.NoError(t, err)
	assert.EqualValues(t, 2, r.Clicks)
	assert.Equal(t, noon, r.AsOf)
}

func TestClicksInOneMillisecondAreOneFirstClick(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	id := w.createLink(w.caller, "tied", "sms")
	for range 2 {
		w.deliver(clicksAt(id, noon.Add(-time.Hour), 0, 2)...)
		w.fold()
	}
	r, err := w.analytics.WithTagLimit(0).Tag(t.Context(), w.caller, "sms", sinceMay(everything))
	require.NoError(t, err)
	assert.Equal(t, [2]int64{4, 1}, [2]int64{r.Clicks, r.ClickedLinks})
}

func TestAsOfOfTopLinksWaitsForTheTotalsThatRankThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	for _, alias := range []string{"one", "two"} {
		w.deliver(clicksAt(w.createLink(w.caller, alias), noon.Add(-time.Hour), time.Second, 3)...)
	}
	w.ledger.Sizes.Copied = 0
	require.NoError(t, w.ledger.Fold(t.Context()))
	byTotals := w.analytics.WithClicksPerLink(1)
	top, err := byTotals.TopLinks(t.Context(), w.caller, "", sinceMay(everything), 5)
	require.NoError(t, err)
	assert.True(t, top.AsOf.Before(noon.Add(-time.Hour)))

	w.fold()
	top, err = byTotals.TopLinks(t.Context(), w.caller, "", sinceMay(everything), 5)
	require.NoError(t, err)
	assert.Len(t, top.Links, 2)
	assert.Equal(t, noon, top.AsOf)
}
