package search_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/link/totals"
)

func TestACreatorsLinksAreListedInEveryOrderWhetherFewOrMany(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	f.Workspaces = linktest.Makers{"ada": {"key:shop"}}
	makeAs := func(id string, n int, tags ...string) []link.ID {
		f.Caller.ID = id
		return linktest.IDsOf(f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, Tags: tags}}}, n)...))
	}
	typed, others, byKey := makeAs("user:ada", 2, "t"), makeAs("user:bob", 2, "t"), makeAs("key:shop", 2)
	require.NoError(t, f.Delete(f.Ctx, f.Caller, typed[1], nil))
	require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{byKey[0]: {People: 5}, others[0]: {People: 9}}))
	require.NoError(t, f.NoteOneClick(f.Ctx, []link.ID{typed[0], others[1]}))

	for _, more := range []int{0, search.FewMatches} {
		for range more / link.MaxBulk {
			byKey = append(byKey, makeAs("key:shop", link.MaxBulk)...)
		}
		first := func(n int, order search.Order, filter search.Filter) []link.ID {
			filter.Creator = "ada"
			page, err := f.List(f.Ctx, f.Caller, search.Query{First: n, Order: order, Filter: filter})
			require.NoError(t, err)
			return linktest.IDsOf(page.Items)
		}
		newest := byKey[len(byKey)-1]
		assert.Equal(t, []link.ID{typed[0], byKey[0], byKey[1]}, first(3, search.Oldest, search.Filter{}))
		assert.Equal(t, []link.ID{newest}, first(1, search.Newest, search.Filter{}))
		assert.Equal(t, []link.ID{byKey[0], typed[0], newest}, first(3, search.MostClicked, search.Filter{}))
		assert.Equal(t, typed[:1], first(3, search.Newest, search.Filter{Tag: "t", Status: link.Active}))
		assert.Equal(t, typed[:1], first(3, search.Newest, search.Filter{Search: "t", Clicked: new(true), Tag: "t"}))
		count, _, err := f.Count(f.Ctx, f.Caller, search.Filter{Creator: "ada"})
		require.NoError(t, err)
		assert.EqualValues(t, 1+len(byKey), count)
	}
	assert.Empty(t, f.ListAll(search.Query{First: 10, Filter: search.Filter{Creator: "nobody"}}))
}
