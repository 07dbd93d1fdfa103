package search_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/search"
)

func TestNumberedPagesEqualAPlainModel(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	m := randomWorkspace(f)
	f.Clock.Advance(2 * time.Hour)
	all := func(q search.NumberedQuery) (links []*link.Link) {
		for q.Size = 7; ; q.Skip += q.Size {
			page, total, err := f.Numbered(f.Ctx, f.Caller, q)
			require.NoError(t, err)
			if links = append(links, page...); len(page) == 0 {
				assert.Len(t, links, total)
				return links
			}
		}
	}

	for _, filter := range []search.Filter{{}, {Tag: "b"}, {Search: "strawb"}, {AnyTags: strings.Fields("a a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b")}} {
		for order, q := range map[search.Order]search.NumberedQuery{search.Newest: {}, search.Oldest: {Ascending: true}, search.MostClicked: {By: search.Clicks}} {
			q.Filter = filter
			assert.Equal(t, m.list(filter, order, f.In(0)), linktest.IDsOf(all(q)), "%s %+v", order, filter)
		}
	}
	for by, compare := range map[search.SortKey]func(a, b *link.Link) int{
		search.Clicks: func(a, b *link.Link) int { return int(m.people[a.ID] - m.people[b.ID]) },
		search.Code:   func(a, b *link.Link) int { return strings.Compare(strings.ToLower(a.Code), strings.ToLower(b.Code)) },
		search.Title:  func(a, b *link.Link) int { return strings.Compare(a.Title, b.Title) },
		search.URL:    func(a, b *link.Link) int { return strings.Compare(a.URL, b.URL) },
	} {
		got := all(search.NumberedQuery{By: by, Ascending: true})
		assert.True(t, slices.IsSortedFunc(got, compare), by)
		assert.ElementsMatch(t, linktest.IDsOf(m.links), linktest.IDsOf(got), by)
	}
	for _, c := range []struct {
		query     search.NumberedQuery
		leavesOut func(*link.Link) bool
	}{
		{search.NumberedQuery{NotAnyTag: []string{"a", "b"}}, func(l *link.Link) bool { return len(l.Tags) > 0 }},
		{search.NumberedQuery{NotAllTags: []string{"a", "b"}}, func(l *link.Link) bool { return len(l.Tags) == 2 }},
		{search.NumberedQuery{NotUsedUp: true}, func(l *link.Link) bool { return l.UsedUp }},
		{search.NumberedQuery{NotExpired: true}, func(l *link.Link) bool { return !l.ExpiresAt.IsZero() && !l.ExpiresAt.After(f.In(0)) }},
	} {
		assert.ElementsMatch(t, linktest.IDsOf(slices.DeleteFunc(slices.Clone(m.links), c.leavesOut)), linktest.IDsOf(all(c.query)), "%+v", c.query)
	}
}
