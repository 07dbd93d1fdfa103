package stats_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
)

func TestNumberedPagesEqualAPlainSortOfTheClicks(t *testing.T) {
	t.Parallel()
	now := at("2030-03-01T00:00:00Z")
	w, random := newWorld(t, now, tiny), rand.New(rand.NewPCG(3, 4))
	ids := []link.ID{w.createLink(w.caller, "a", "sale"), w.createLinkAt(w.caller, link.Key("brand.example", "b"), "sale"), w.createLink(w.caller, "c")}
	// Clicks arrive in no order of time, and many share a time. The city tells them apart.
	for round := range 7 {
		clicks := make([]click.Click, 50-6*round)
		for i := range clicks {
			id := ids[random.IntN(len(ids))]
			clicks[i] = click.Click{
				Link: id, At: now.Add(-time.Duration(1+random.IntN(100)) * time.Hour).UnixMilli(), Bot: random.IntN(4) == 0,
				Traits: click.Traits{click.City: string(rune('一' + len(w.clicks) + i)), click.Domain: id.Host()},
			}
		}
		w.deliver(clicks...)
		w.fold()
		require.NoError(t, w.ledger.Merge(t.Context()))
	}

	from, to := now.Add(-50*time.Hour), now.Add(-10*time.Hour)
	tagged := func(c click.Click) bool { return c.Link != ids[2] }
	for name, c := range map[string]struct {
		analytics *stats.Analytics
		query     stats.NumberedQuery
		wants     func(click.Click) bool
	}{
		"workspace":   {w.analytics, stats.NumberedQuery{}, func(click.Click) bool { return true }},
		"link":        {w.analytics, stats.NumberedQuery{Link: &ids[0], NoBots: true}, func(c click.Click) bool { return c.Link == ids[0] && !c.Bot }},
		"small tag":   {w.analytics, stats.NumberedQuery{Tag: "sale"}, tagged},
		"large tag":   {w.analytics.WithTagLimit(2), stats.NumberedQuery{Tag: "sale"}, tagged},
		"domain":      {w.analytics, stats.NumberedQuery{Filter: stats.Filter{Domain: "hop.example"}}, func(c click.Click) bool { return c.Link != ids[1] }},
		"time period": {w.analytics, stats.NumberedQuery{From: from, To: to}, func(c click.Click) bool { return c.At >= from.UnixMilli() && c.At < to.UnixMilli() }},
	} {
		var want, got []stats.Listed
		for _, one := range w.clicks {
			if c.wants(one) {
				want = append(want, stats.Listed{At: time.UnixMilli(one.At).UTC(), Bot: one.Bot, Traits: click.Traits{click.City: one.Traits[click.City]}, ShortURL: w.links.ShortURL(one.Link.Host(), one.Link.Code())})
			}
		}
		for c.query.Size = 37; c.query.Skip <= len(want); c.query.Skip += c.query.Size {
			page, total, err := c.analytics.Numbered(t.Context(), w.caller, c.query)
			require.NoError(t, err, name)
			assert.Len(t, want, total, name)
			for _, one := range page {
				got = append(got, stats.Listed{At: one.At, Bot: one.Bot, Traits: click.Traits{click.City: one.Traits[click.City]}, ShortURL: one.ShortURL})
			}
		}
		assert.True(t, slices.IsSortedFunc(got, func(a, b stats.Listed) int { return cmp.Compare(b.At.Unix(), a.At.Unix()) }), name)
		assert.ElementsMatch(t, want, got, name)
	}

	_, total, err := w.analytics.Numbered(t.Context(), callerIn("other"), stats.NumberedQuery{Link: &ids[0], Size: 1})
	require.NoError(t, err)
	assert.Zero(t, total, "another workspace's link has no clicks")
	_, _, err = w.analytics.WithTagLimit(1).Numbered(t.Context(), w.caller, stats.NumberedQuery{Tag: "sale"})
	assert.ErrorContains(t, err, "more than 1 links")
}
