package analytics_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/analytics"
	"hopline/internal/click"
	"hopline/internal/fault"
)

func (w *world) feed(q analytics.FeedQuery) *analytics.FeedPage {
	page, err := w.analytics.Feed(w.t.Context(), w.caller, q)
	require.NoError(w.t, err)
	return page
}

func TestAPollerCanStartFromNowAndStillGetsALateClick(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	id := w.createLink(w.caller, "offer")
	empty := w.feed(analytics.FeedQuery{First: 10})
	w.deliver(clicksAt(id, noon.Add(-time.Minute), time.Second, 20)...)
	w.fold()
	assert.Len(t, w.feed(analytics.FeedQuery{First: 100, After: empty.EndCursor}).Entries, 20)

	latest := w.feed(analytics.FeedQuery{}).LatestCursor
	late := click.Click{Link: id, At: noon.Add(-72 * time.Hour).UnixMilli(), Bot: true, Alias: "deal", Traits: click.Traits{"(direct)"}}
	w.deliver(late)
	w.fold()

	page := w.feed(analytics.FeedQuery{First: 10, After: latest})
	assert.Equal(t, []analytics.Entry{{
		Cursor: page.EndCursor, At: noon.Add(-72 * time.Hour), Bot: true, Link: id, Code: "deal", ExternalID: "x-offer",
		Traits: click.Traits{"(direct)", "(unknown)", "(unknown)", "(unknown)", "(unknown)", "(unknown)", "(none)", "link"},
	}}, page.Entries)
	assert.False(t, page.HasNext)
}

func TestADeletedLinkLeavesTheFeedAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	gone, kept := w.createLink(w.caller, "gone"), w.createLink(w.caller, "kept")
	w.deliver(append(clicksAt(gone, noon, 0, 30), clicksAt(kept, noon, 0, 2)...)...)
	w.fold()
	require.NoError(t, w.links.Delete(t.Context(), w.caller, gone))
	assert.Len(t, w.feed(analytics.FeedQuery{First: 100}).Entries, 2)
	require.NoError(t, w.ledger.EraseDeleted(t.Context()))
	assert.Len(t, w.feed(analytics.FeedQuery{First: 100}).Entries, 2)
}

func TestAFeedSaysWhenItsCursorHasFallenPastRetention(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	id := w.createLink(w.caller, "old")
	old := noon.AddDate(-2, 0, 0)
	w.deliver(append(append(clicksAt(id, old, 0, 3), clicksAt(id, noon, 0, 2)...), clicksAt(id, old, 0, 1)...)...)
	w.fold()
	before := w.feed(analytics.FeedQuery{First: 2})
	require.NoError(t, w.ledger.Expire(t.Context()))

	_, err := w.analytics.Feed(t.Context(), w.caller, analytics.FeedQuery{First: 2, After: before.EndCursor})
	assert.Equal(t, fault.PastRetention, fault.CodeOf(err))

	afresh := w.feed(analytics.FeedQuery{First: 1})
	rest := w.feed(analytics.FeedQuery{First: 10, After: afresh.EndCursor})
	assert.Len(t, append(afresh.Entries, rest.Entries...), 2, "a reader who starts afresh passes the gaps")
	assert.False(t, rest.HasNext)
}

func TestABadFeedQueryIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	ours, theirs := w.createLink(w.caller, "ours"), w.createLink(callerIn("other"), "theirs")
	for _, c := range []struct {
		says  string
		query analytics.FeedQuery
	}{
		{"0 to 1000 clicks", analytics.FeedQuery{First: 1001}},
		{"not both", analytics.FeedQuery{Link: &ours, Tag: "t"}},
		{"no such link", analytics.FeedQuery{Link: &theirs}},
		{"not a cursor", analytics.FeedQuery{After: "nonsense"}},
		{"not a cursor", analytics.FeedQuery{After: w.feed(analytics.FeedQuery{Link: &ours}).EndCursor}},
	} {
		_, err := w.analytics.Feed(t.Context(), w.caller, c.query)
		assert.ErrorContains(t, err, c.says)
		assert.Equal(t, fault.BadRequest, fault.CodeOf(err))
	}
}
