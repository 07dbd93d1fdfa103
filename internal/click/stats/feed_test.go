package stats_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/platform/fault"
)

func (w *world) feed(q stats.FeedQuery) *stats.FeedPage {
	page, err := w.analytics.Feed(w.t.Context(), w.caller, q)
	require.NoError(w.t, err)
	return page
}

func TestAPollerCanStartFromNowAndStillGetsALateClick(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	id := w.createLink(w.caller, "offer")
	empty := w.feed(stats.FeedQuery{First: 10})
	w.deliver(clicksAt(id, noon.Add(-time.Minute), time.Second, 20)...)
	w.fold()
	assert.Len(t, w.feed(stats.FeedQuery{First: 100, After: empty.EndCursor}).Entries, 20)

	latest := w.feed(stats.FeedQuery{}).LatestCursor
	late := click.Click{Link: id, At: noon.Add(-72 * time.Hour).UnixMilli(), Bot: true, Alias: "deal", Traits: click.Traits{"(direct)"}}
	w.deliver(late)
	w.fold()

	page := w.feed(stats.FeedQuery{First: 10, After: latest})
	assert.Equal(t, []stats.Entry{{
		Cursor: page.EndCursor, At: noon.Add(-72 * time.Hour), Bot: true, Link: id, Code: "deal", ExternalID: "x-offer",
		Labels: click.Labels{
			Referrer: "(direct)", Device: "(unknown)", Browser: "(unknown)", OperatingSystem: "(unknown)",
			Country: "(unknown)", City: "(unknown)", Variant: "(none)", Source: "link", Site: "(direct)", Channel: "direct", Domain: "hop.example",
			UTMSource: "(none)", UTMMedium: "(none)", UTMCampaign: "(none)", UTMTerm: "(none)", UTMContent: "(none)",
		},
	}}, page.Entries)
	assert.False(t, page.HasNext)
}

func TestADeletedLinkLeavesTheFeedAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	gone, kept := w.createLink(w.caller, "gone"), w.createLink(w.caller, "kept")
	w.deliver(append(clicksAt(gone, noon, 0, 30), clicksAt(kept, noon, 0, 2)...)...)
	w.fold()
	require.NoError(t, w.links.Delete(t.Context(), w.caller, gone, nil))
	assert.Len(t, w.feed(stats.FeedQuery{First: 100}).Entries, 2)
	require.NoError(t, w.ledger.EraseDeleted(t.Context()))
	assert.Len(t, w.feed(stats.FeedQuery{First: 100}).Entries, 2)
}

func TestAFeedSaysWhenItsCursorHasFallenPastRetention(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	id := w.createLink(w.caller, "old")
	old := noon.AddDate(-2, 0, 0)
	w.deliver(append(append(clicksAt(id, old, 0, 3), clicksAt(id, noon, 0, 2)...), clicksAt(id, old, 0, 1)...)...)
	w.fold()
	before := w.feed(stats.FeedQuery{First: 2})
	require.NoError(t, w.ledger.Expire(t.Context()))

	_, err := w.analytics.Feed(t.Context(), w.caller, stats.FeedQuery{First: 2, After: before.EndCursor})
	assert.Equal(t, fault.PastRetention, fault.CodeOf(err))

	afresh := w.feed(stats.FeedQuery{First: 1})
	rest := w.feed(stats.FeedQuery{First: 10, After: afresh.EndCursor})
	assert.Len(t, append(afresh.Entries, rest.Entries...), 2, "a reader who starts afresh passes the gaps")
	assert.False(t, rest.HasNext)
}

func TestABadFeedQueryIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	ours, theirs := w.createLink(w.caller, "ours"), w.createLink(callerIn("other"), "theirs")
	for _, c := range []struct {
		says  string
		query stats.FeedQuery
	}{
		{"0 to 1000 clicks", stats.FeedQuery{First: 1001}},
		{"not both", stats.FeedQuery{Link: &ours, Tag: "t"}},
		{"no such link", stats.FeedQuery{Link: &theirs}},
		{"not a cursor", stats.FeedQuery{After: "nonsense"}},
		{"not a cursor", stats.FeedQuery{After: w.feed(stats.FeedQuery{Link: &ours}).EndCursor}},
	} {
		_, err := w.analytics.Feed(t.Context(), w.caller, c.query)
		assert.ErrorContains(t, err, c.says)
		assert.Equal(t, fault.BadRequest, fault.CodeOf(err))
	}
}
