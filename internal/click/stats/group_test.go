package stats_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

func TestAGroupCountsEachOfItsOwnLinksOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	first, second, outside := w.createLink(w.caller, "first"), w.createLink(w.caller, "second"), w.createLink(w.caller, "outside")
	foreign := w.createLink(callerIn("rival"), "foreign")
	start := noon.Add(-50 * time.Hour)
	for _, id := range []link.ID{first, second, outside} {
		w.deliver(clicksAt(id, start, 30*time.Minute, 90)...)
	}
	w.deliver(click.Click{Link: foreign, Workspace: "rival", At: start.UnixMilli()})
	w.fold()

	q := stats.Query{From: start, To: noon, TimeZone: "UTC", Want: everything}
	r, err := w.analytics.Group(t.Context(), w.caller, []link.ID{second, first, foreign, second}, q)
	require.NoError(t, err)
	requireEqualsCount(t, w.clicksOn(first, second), q, r)

	r, err = w.analytics.Group(t.Context(), w.caller, nil, q)
	require.NoError(t, err)
	requireEqualsCount(t, nil, q, r)

	_, err = w.analytics.Group(t.Context(), auth.Caller{ID: "no-scopes", Workspace: "acme"}, []link.ID{first}, q)
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
}
