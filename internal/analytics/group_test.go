package analytics_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/access"
	"hopline/internal/analytics"
	"hopline/internal/click"
	"hopline/internal/fault"
	"hopline/internal/link"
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

	q := analytics.Query{From: start, To: noon, TimeZone: "UTC", Want: everything}
	r, err := w.analytics.Group(t.Context(), w.caller, []link.ID{second, first, foreign, second}, q)
	require.NoError(t, err)
	requireEqualsCount(t, w.clicksOn(first, second), q, r)

	r, err = w.analytics.Group(t.Context(), w.caller, nil, q)
	require.NoError(t, err)
	requireEqualsCount(t, nil, q, r)

	_, err = w.analytics.Group(t.Context(), access.Caller{ID: "no-scopes", Workspace: "acme"}, []link.ID{first}, q)
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
}
