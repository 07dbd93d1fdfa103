package stats_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// storedClicks returns every single click in the database, whatever stream holds it.
func (w *world) storedClicks() map[ledger.Stream][]click.Click {
	stored := map[ledger.Stream][]click.Click{}
	add := func(stream ledger.Stream, packed []byte) {
		var clicks click.List
		require.NoError(w.t, clicks.Unpack(packed))
		for _, c := range clicks.All {
			stored[stream] = append(stored[stream], *c)
		}
	}
	chunks, err := mongodb.FindAll[ledger.Chunk](w.t.Context(), w.db.Collection("click_chunks"), bson.M{})
	require.NoError(w.t, err)
	for _, chunk := range chunks {
		add(chunk.Stream, chunk.Clicks)
	}
	heads, err := mongodb.FindAll[ledger.Head](w.t.Context(), w.db.Collection("click_heads"), bson.M{})
	require.NoError(w.t, err)
	for _, head := range heads {
		for _, packed := range head.Tail {
			add(head.Stream, packed)
		}
	}
	return stored
}

func (w *world) differences() (found []ledger.Difference) {
	_, err := w.ledger.Rebuild(w.t.Context(), func(d ledger.Difference) { found = append(found, d) })
	require.NoError(w.t, err)
	return found
}

func TestRetentionRemovesClicksAndKeepsTheirFigures(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	old := at("2023-05-05T10:07:30Z") // The 400 days begin on 7 May.
	busy, quiet := w.createLink(w.caller, "busy"), w.createLink(w.caller, "quiet")
	w.deliver(clicksAt(busy, old, 29*time.Minute, 130)...)
	w.deliver(append(clicksAt(quiet, old, time.Minute, 2), clicksAt(quiet, noon.Add(-time.Hour), 0, 1)...)...)
	w.fold()
	for writes := 1; !w.interrupted(writes, w.ledger.Expire); writes++ {
		require.Less(t, writes, 100)
	}
	// A click that comes after its hour has expired goes the same way.
	w.deliver(clicksAt(busy, old.Add(time.Second), 0, 1)...)
	w.fold()
	require.NoError(t, w.ledger.Expire(t.Context()))

	cutoff := at("2023-05-07T00:00:00Z")
	kept := 0
	for stream, clicks := range w.storedClicks() {
		for _, c := range clicks {
			require.GreaterOrEqual(t, c.At, cutoff.UnixMilli(), "%q keeps an expired click", stream)
			kept++
		}
	}
	assert.Equal(t, 2*(130-79+1), kept, "later clicks stay, in the link's stream and the workspace's")

	all := stats.Want{Breakdowns: true, Visitors: true, ClickedLinks: true, Timelines: stats.Day | stats.Hour, TimelineVisitors: stats.Day | stats.Hour}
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
	assert.Empty(t, w.differences(), "a rebuild leaves the expired days alone")
}

func TestErasingALinkErasesItsClicksAndTheWorkspaceKeepsItsFigures(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	gone, kept := w.createLink(w.caller, "gone", "t"), w.createLink(w.caller, "gone2", "t")
	for i, n := range []int{100, 10, 2} {
		start := noon.Add(time.Duration(i-50)*time.Hour + 1234*time.Millisecond)
		clicks := clicksAt(gone, start, 13*time.Minute, n)
		clicks[0].Alias = "secret-name"
		w.deliver(append(clicks, clicksAt(kept, start.Add(time.Second), time.Minute, n/2)...)...)
		w.fold()
	}
	require.NoError(t, w.links.Delete(t.Context(), w.caller, gone))
	require.NoError(t, w.ledger.EraseDeleted(t.Context()))
	require.Len(t, w.storedClicks()[ledger.OfLink(gone)], 112, "the trash keeps them")
	_, err := w.links.Erase(t.Context(), w.caller, []link.ID{gone})
	require.NoError(t, err)
	for writes := 1; !w.interrupted(writes, w.ledger.EraseDeleted); writes++ {
		require.Less(t, writes, 100)
	}
	w.deliver(clicksAt(gone, noon.Add(-60*time.Hour+time.Second), time.Second, 30)...)
	w.fold()

	stored := w.storedClicks()
	assert.Empty(t, stored[ledger.OfLink(gone)])
	assert.Len(t, stored[ledger.OfLink(kept)], 56)
	for _, c := range stored[ledger.OfWorkspace(w.caller.Workspace)] {
		if c.Link != kept {
			require.Equal(t, click.Click{Position: c.Position, At: c.At - c.At%60_000, Visitor: c.Visitor, Traits: c.Traits}, c)
		}
	}
	summaries, err := w.db.Collection("click_summaries").CountDocuments(t.Context(), bson.M{"stream": gone})
	require.NoError(t, err)
	assert.Zero(t, summaries)

	q := sinceMay(everything)
	r, err := w.report(gone, q)
	require.NoError(t, err)
	assert.Zero(t, r.Clicks)
	r, err = w.analytics.Tag(t.Context(), w.caller, "t", q)
	require.NoError(t, err)
	requireEqualsCount(t, w.clicksOn(kept), q, r)
	r, err = w.analytics.Workspace(t.Context(), w.caller, q)
	require.NoError(t, err)
	requireEqualsCount(t, w.clicks, q, r)

	q.Filter.Country, q.Want.ClickedLinks = "GB", false
	r, err = w.analytics.Workspace(t.Context(), w.caller, q)
	require.NoError(t, err)
	requireEqualsCount(t, w.clicks, q, r)
	assert.Empty(t, w.differences())
}

func TestARebuildReportsAndRepairsWhatDiffers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	id := w.createLink(w.caller, "damaged")
	w.deliver(clicksAt(id, at("2024-06-01T00:10:00Z"), time.Hour, 72)...)
	w.fold()
	require.Empty(t, w.differences())

	summaries := w.db.Collection("click_summaries")
	_, err := summaries.DeleteOne(t.Context(), bson.M{"stream": id, "length": ledger.Day, "start": at("2024-06-02T00:00:00Z").UnixMilli()})
	require.NoError(t, err)
	_, err = summaries.UpdateOne(t.Context(), bson.M{"stream": id, "length": ledger.Hour, "start": at("2024-06-03T05:00:00Z").UnixMilli()},
		bson.M{"$set": bson.M{"quarters": []byte{0, 9, 0}}})
	require.NoError(t, err)
	_, err = w.db.Collection("click_heads").UpdateByID(t.Context(), id, bson.M{"$inc": bson.M{"people": 5}})
	require.NoError(t, err)

	found := w.differences()
	require.Len(t, found, 3)
	assert.Contains(t, found[0].Stored, "77 clicks")
	assert.Contains(t, found[0].Counted, "72 clicks")
	assert.Equal(t, []ledger.Difference{
		{Stream: ledger.OfLink(id), What: "day 2024-06-02", Stored: "no summary", Counted: "24 clicks and 0 by bots"},
		{Stream: ledger.OfLink(id), What: "hour 2024-06-03 05:00", Stored: "9 clicks and 0 by bots", Counted: "1 clicks and 0 by bots"},
	}, found[1:])

	assert.Empty(t, w.differences())
	r, err := w.report(id, sinceMay(everything))
	require.NoError(t, err)
	requireEqualsCount(t, w.clicks, sinceMay(everything), r)
}

func TestARebuildKeepsFiguresWhoseClicksAreMissing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	id := w.createLink(w.caller, "damaged")
	w.deliver(clicksAt(id, at("2024-06-01T00:10:00Z"), time.Hour, 72)...)
	w.fold()
	_, err := w.db.Collection("click_chunks").DeleteOne(t.Context(), bson.M{"stream": id})
	require.NoError(t, err)

	found := w.differences()
	require.Len(t, found, 1)
	assert.True(t, found[0].Kept)
	r, err := w.report(id, sinceMay(everything))
	require.NoError(t, err)
	requireEqualsCount(t, w.clicks, sinceMay(everything), r)
}

func TestARoundIsFinishedWithTheSizesThatItStartedWith(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	id := w.createLink(w.caller, "upgraded")
	w.deliver(clicksAt(id, at("2024-06-01T00:10:00Z"), time.Hour, 72)...)
	const claimAndChunks = 2
	require.False(t, w.interrupted(claimAndChunks, w.ledger.Fold))

	w.ledger.Sizes.Chunk = 10
	w.fold()
	assert.Len(t, w.storedClicks()[ledger.OfLink(id)], 72)
}

// A worker that was paused can outlive its lease. Here every lease is taken away as soon as it is held.
func TestWorkersThatOverlapCountEachClickOnce(t *testing.T) {
	t.Parallel()
	s := newScenario(t, 99)
	var workers sync.WaitGroup
	done := make(chan struct{})
	repeat := func(work func()) {
		workers.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(2 * time.Millisecond):
					work()
				}
			}
		})
	}
	repeat(func() { _, _ = s.db.Collection("leases").DeleteMany(t.Context(), bson.M{}) })
	for range 3 {
		repeat(func() { _ = s.ledger.Fold(t.Context()) })
	}
	for range 30 {
		s.deliverSome(8 * time.Hour)
	}
	testenv.Eventually(t, "every batch is folded", func() bool {
		waiting, err := s.inbox.Pending(t.Context(), 1)
		return err == nil && len(waiting) == 0
	})
	close(done)
	workers.Wait()
	s.fold()

	for range 10 {
		s.check()
	}
	assert.Empty(t, s.differences())
}
