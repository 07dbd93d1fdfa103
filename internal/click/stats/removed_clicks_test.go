package stats_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

func TestReportsOutliveRetentionUnlessTheyNeedSingleClicks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	old := at("2023-05-05T10:07:30Z") // The 400 days begin on 7 May.
	busy, quiet := w.createLink(w.caller, "busy"), w.createLink(w.caller, "quiet")
	w.deliver(clicksAt(busy, old, 29*time.Minute, 130)...)
	w.deliver(append(clicksAt(quiet, old, time.Minute, 2), clicksAt(quiet, noon.Add(-time.Hour), 0, 1)...)...)
	w.fold()
	require.NoError(t, w.ledger.Expire(t.Context()))
	// A click that comes after its hour has expired goes the same way.
	w.deliver(clicksAt(busy, old.Add(time.Second), 0, 1)...)
	w.fold()
	require.NoError(t, w.ledger.Expire(t.Context()))

	cutoff := at("2023-05-07T00:00:00Z")
	all := stats.Want{Breakdowns: click.EveryDimension, Visitors: true, ClickedLinks: true, Timelines: stats.Day | stats.Hour, TimelineVisitors: stats.Day | stats.Hour}
	for _, q := range []stats.Query{
		{From: old, To: noon, TimeZone: "Asia/Kathmandu", Want: all},
		{From: at("2023-05-05T18:00:00Z"), To: at("2023-05-06T18:00:00Z"), TimeZone: "Asia/Dhaka", Want: all},
		{From: at("2023-05-05T18:15:00Z"), To: noon, TimeZone: "Asia/Kathmandu", Want: stats.Want{Timelines: stats.Day}},
		{From: cutoff, To: noon, TimeZone: "UTC", Want: everything, Filter: stats.Filter{Country: "gb"}},
	} {
		for _, id := range []link.ID{busy, quiet} {
			r, err := w.report(id, q)
			require.NoError(t, err)
			requireEqualsCount(t, w.clicksOn(id), q, r)
		}
		r, err := w.analytics.Workspace(t.Context(), w.caller, q)
		require.NoError(t, err)
		requireEqualsCount(t, w.clicks, q, r)
	}

	for _, q := range []stats.Query{
		{From: old, To: noon, Filter: stats.Filter{Country: "GB"}},
		{From: old, To: old.Add(time.Hour), Want: stats.Want{Timelines: stats.Minute}},
		{From: at("2023-05-05T11:06:00Z"), To: noon},
	} {
		q.TimeZone = "UTC"
		_, err := w.report(busy, q)
		assert.Equal(t, fault.PastRetention, fault.CodeOf(err), "%+v", q)
		assert.ErrorContains(t, err, "before 2023-05-07")
	}
}

func TestAnErasedLinkCountsOnlyForItsWorkspace(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	gone, kept := w.createLink(w.caller, "gone", "t"), w.createLink(w.caller, "gone2", "t")
	for i, n := range []int{100, 10, 2} {
		start := noon.Add(time.Duration(i-50)*time.Hour + 1234*time.Millisecond)
		clicks := clicksAt(gone, start, 13*time.Minute, n)
		w.deliver(append(clicks, clicksAt(kept, start.Add(time.Second), time.Minute, n/2)...)...)
		w.fold()
	}
	require.NoError(t, w.links.Delete(t.Context(), w.caller, gone, nil))
	_, err := w.links.Erase(t.Context(), w.caller, []link.ID{gone})
	require.NoError(t, err)
	q := sinceMay(everything)
	checkTag := func() {
		for _, limit := range []int{0, 2} {
			r, err := w.analytics.WithTagLimit(limit).Tag(t.Context(), w.caller, "t", q)
			require.NoError(t, err)
			requireEqualsCount(t, w.clicksOn(kept), q, r)
		}
	}
	checkTag()
	require.NoError(t, w.ledger.EraseDeleted(t.Context()))
	w.deliver(clicksAt(gone, noon.Add(-60*time.Hour+time.Second), time.Second, 30)...)
	w.fold()

	r, err := w.report(gone, q)
	require.NoError(t, err)
	assert.Zero(t, r.Clicks)
	checkTag()
	r, err = w.analytics.Workspace(t.Context(), w.caller, q)
	require.NoError(t, err)
	requireEqualsCount(t, w.clicks, q, r)

	q.Filter.Country, q.Want.ClickedLinks = "GB", false
	r, err = w.analytics.Workspace(t.Context(), w.caller, q)
	require.NoError(t, err)
	requireEqualsCount(t, w.clicks, q, r)
}

func TestALargeTagKeepsItsTotalsAndTopLinksPastRetention(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	cutoff := at("2023-05-07T00:00:00Z")
	var old, recent []link.ID
	for i := range 9 {
		old = append(old, w.createLink(w.caller, fmt.Sprint("old", i), "old", "all"))
		clicks := clicksAt(old[i], cutoff.Add(time.Duration(i-9)*time.Hour), time.Hour, max(i, 1))
		clicks[0].Bot = i == 0 || i == 3
		recent = append(recent, w.createLink(w.caller, fmt.Sprint("new", i), "new", "all"))
		w.deliver(append(clicks, clicksAt(recent[i], noon.Add(-time.Hour), time.Minute, 1+i/6)...)...)
	}
	w.fold()
	require.NoError(t, w.ledger.Expire(t.Context()))
	large := w.analytics.WithTagLimit(8)

	q := stats.Query{TimeZone: "UTC", Want: stats.Want{ClickedLinks: true}}
	for _, q.From = range []time.Time{cutoff.AddDate(0, 0, -1), cutoff.Add(-4 * time.Hour), cutoff, cutoff.Add(time.Hour)} {
		for _, q.To = range []time.Time{cutoff.Add(-3 * time.Hour), cutoff.Add(2 * time.Hour), noon} {
			if q.From.Before(q.To) {
				r, err := large.Tag(t.Context(), w.caller, "all", q)
				require.NoError(t, err)
				requireEqualsCount(t, w.clicks, q, r)
			}
		}
	}

	q = stats.Query{From: cutoff.AddDate(0, 0, -1), To: noon, TimeZone: "UTC", Want: everything}
	_, err := large.Tag(t.Context(), w.caller, "old", q)
	assert.Equal(t, fault.PastRetention, fault.CodeOf(err))
	assert.ErrorContains(t, err, "more than 8 links")
	r, err := large.Tag(t.Context(), w.caller, "new", q)
	require.NoError(t, err, "a tag that has lost no click is not refused for the others' sake")
	requireEqualsCount(t, w.clicksOn(recent...), q, r)

	// Eleven links have a copy of their totals and a person's click. The six with one click do not count against the limit.
	top, err := w.analytics.WithTagLimit(11).TopLinks(t.Context(), w.caller, "", q, stats.MaxTop)
	require.NoError(t, err)
	require.Len(t, top.Links, 17, "all but the one that only a bot clicked")
	for _, place := range top.Links {
		people := slices.DeleteFunc(w.clicksOn(place.Link.ID), func(c click.Click) bool { return c.Bot })
		assert.Len(t, people, int(place.Clicks))
	}

	// The range cuts through this link, whose copy ends before the cutoff and lacks its new click.
	w.ledger.Sizes.Copied = 0
	w.deliver(clicksAt(old[4], noon.Add(-time.Minute), 0, 1)...)
	require.NoError(t, w.ledger.Fold(t.Context()))
	q.From, q.Want = cutoff.Add(-4*time.Hour), stats.Want{}
	r, err = large.Tag(t.Context(), w.caller, "all", q)
	require.NoError(t, err)
	requireEqualsCount(t, w.clicks, q, r)
	assert.True(t, r.AsOf.Before(noon.Add(-time.Minute)), "asOf admits that the links' copies are behind")

	w.fold()
	r, err = large.Tag(t.Context(), w.caller, "all", q)
	require.NoError(t, err)
	assert.Equal(t, noon, r.AsOf)
}

func TestAScanLooksUpItsLinksWhenTheTrashAndARenamedTagAreTooLongToList(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	var ids []link.ID
	for i := range 30 {
		var edit link.Edit
		edit.Give("tags", []string{"renamed"})
		ids = append(ids, w.createLink(w.caller, fmt.Sprint("link", i), "first"))
		_, err := w.links.Update(t.Context(), w.caller, ids[i], edit)
		require.NoError(t, err)
		if i%2 == 0 {
			require.NoError(t, w.links.Delete(t.Context(), w.caller, ids[i], nil))
		}
	}
	// Three clicks make a list of 13 links the longest that is worth reading. Links 0 and 9 come later.
	for _, i := range []int{0, 28, 9} {
		w.deliver(clicksAt(ids[i], noon.Add(-time.Hour), 0, 1)...)
	}
	w.fold()

	q, scanning := sinceMay(everything), w.analytics.WithTagLimit(0)
	r, err := scanning.Tag(t.Context(), w.caller, "renamed", q)
	require.NoError(t, err)
	requireEqualsCount(t, w.clicksOn(ids[9]), q, r)
	top, err := scanning.TopLinks(t.Context(), w.caller, "", q, 1)
	require.NoError(t, err)
	require.Len(t, top.Links, 1)
	assert.Equal(t, ids[9], top.Links[0].Link.ID)
}
