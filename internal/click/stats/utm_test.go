package stats_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/dev/oldledger"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

func TestAHundredThousandUTMValuesOnOneLinkBreakNothing(t *testing.T) {
	t.Parallel()
	const count = 100_000
	start := at("2026-03-01T00:00:00Z")
	w := newWorld(t, start.Add(48*time.Hour), ledger.Sizes{})
	id := w.createLink(w.caller, "mailing")
	clicks := clicksAt(id, start, 100*time.Millisecond, count)
	for i := range clicks {
		clicks[i].Traits[click.UTMCampaign], clicks[i].Traits[click.UTMContent] = "spring", fmt.Sprint("reader-", i)
	}
	w.deliver(clicks...)
	w.fold()
	require.NoError(t, w.ledger.Merge(t.Context()))

	for filter, want := range map[stats.Filter]int64{{}: count, {UTMCampaign: "Spring"}: count, {UTMContent: "reader-77777"}: 1} {
		r, err := w.report(id, stats.Query{From: start, TimeZone: "UTC", Filter: filter, Want: stats.Want{Breakdowns: click.EveryDimension}})
		require.NoError(t, err)
		for d := range click.Dimensions {
			breakdown, err := r.Breakdown(d, stats.MaxSlices)
			require.NoError(t, err)
			var sum int64
			for _, s := range breakdown {
				sum += s.Clicks
			}
			assert.Equal(t, want, sum, "dimension %d with %+v", d, filter)
		}
	}
}

// Rows store such a value once, and a block five times.
func TestTheLongestValueInAllFiveUTMFieldsFitsInABlock(t *testing.T) {
	t.Parallel()
	start := at("2026-03-01T00:00:00Z")
	w := newWorld(t, start.Add(time.Hour), ledger.Sizes{})
	id := w.createLink(w.caller, "long")
	clicks := clicksAt(id, start, time.Millisecond, 17_000)
	for i := range clicks {
		copy(clicks[i].Traits[click.UTMSource:], slices.Repeat([]string{fmt.Sprintf("%0255d", i)}, 5))
	}
	for some := range slices.Chunk(clicks, 7000) { // As many as a batch holds.
		w.deliver(some...)
	}
	w.fold()
	require.NoError(t, w.ledger.Merge(t.Context()))
	r, err := w.report(id, stats.Query{From: start, TimeZone: "UTC", Filter: stats.Filter{UTMTerm: clicks[5].Traits[click.UTMTerm] + " and more"}})
	require.NoError(t, err)
	assert.EqualValues(t, 1, r.Clicks)
}

func TestUTMValuesThatDifferInCaseShareASlice(t *testing.T) {
	t.Parallel()
	start := at("2026-03-01T00:00:00Z")
	w := newWorld(t, start.Add(time.Hour), ledger.Sizes{})
	clicks := clicksAt(w.createLink(w.caller, "mixed"), start, time.Second, 5)
	for i, source := range []string{"newsletter", "Newsletter", "Newsletter", "ads", "ads"} {
		clicks[i].Traits[click.UTMSource] = source
	}
	w.deliver(clicks...)
	w.fold()
	r, err := w.report(clicks[0].Link, stats.Query{From: start, TimeZone: "UTC", Want: stats.Want{Breakdowns: click.UTMSource.Set()}})
	require.NoError(t, err)
	got, err := r.Breakdown(click.UTMSource, 10)
	require.NoError(t, err)
	assert.Equal(t, []stats.Slice{{Name: "Newsletter", Clicks: 3, Share: 0.6}, {Name: "ads", Clicks: 2, Share: 0.4}}, got)
}

func TestTheFirstReleasesSummariesGiveSitesAndChannelsOnceTheirClicksAreGone(t *testing.T) {
	t.Parallel()
	start := at("2024-03-01T00:00:00Z")
	w := newWorld(t, start.AddDate(2, 0, 0), tiny)
	id := w.createLinkAt(w.caller, link.Key("brand.example", "old"))
	clicks := clicksAt(id, start, time.Minute, 60)
	for i := range clicks {
		clicks[i].Traits[click.Referrer] = []string{"(direct)", "(direct)", "m.facebook.com", "l.facebook.com"}[i%4]
		clicks[i].Traits[click.Source] = []string{"qr", "", "", ""}[i%4]
	}
	w.deliver(clicks...)
	w.fold()
	require.NoError(t, w.ledger.Expire(t.Context()))
	require.NoError(t, oldledger.Rewind(t.Context(), w.db))
	require.NoError(t, mongodb.Migrate(t.Context(), w.db, click.Schema, ledger.Schema))
	require.NoError(t, w.ledger.Merge(t.Context()))

	q := stats.Query{From: start, To: start.AddDate(0, 0, 1), TimeZone: "UTC", Want: stats.Want{Breakdowns: click.EveryDimension}}
	r, err := w.report(id, q)
	require.NoError(t, err)
	requireEqualsCount(t, clicks, q, r)
	r, err = w.analytics.Workspace(t.Context(), w.caller, q)
	require.NoError(t, err)
	domains, err := r.Breakdown(click.Domain, 10)
	require.NoError(t, err)
	assert.Equal(t, []stats.Slice{{Name: "(unknown)", Clicks: 60, Share: 1}}, domains)
}
