package bundle

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

func TestLinksKeepTheOwnersOrder(t *testing.T) {
	f := newFixture(t)
	ctx, l := t.Context(), f.plainLinks(4)
	b := f.bundle(l[2], l[0], l[2])

	b, err := f.AddLinks(ctx, owner, b.ID, []link.ID{l[3], l[2], l[1]})
	require.NoError(t, err)
	assert.Equal(t, []link.ID{l[2], l[0], l[3], l[1]}, b.Links)
	b, err = f.RemoveLinks(ctx, owner, b.ID, []link.ID{l[0], "absent"})
	require.NoError(t, err)
	assert.Equal(t, []link.ID{l[2], l[3], l[1]}, b.Links)
	b, err = f.Update(ctx, owner, b.ID, Edit{Links: &l})
	require.NoError(t, err)
	assert.Equal(t, "Spring", b.Name)

	page, total, err := f.Links(ctx, owner, b, paging.Request{First: 2})
	require.NoError(t, err)
	assert.Equal(t, []any{l[:2], true, 4}, []any{idsOf(page.Items), page.More, total})
	require.NoError(t, f.links.Delete(ctx, owner, l[1], nil))
	page, total, err = f.Links(ctx, owner, b, paging.Request{First: 2, After: page.Cursors[1]})
	require.NoError(t, err)
	assert.Equal(t, []any{l[2:], false, 3}, []any{idsOf(page.Items), page.More, total})
	_, _, err = f.Links(ctx, owner, b, paging.Request{First: 2, After: "nonsense"})
	assert.Equal(t, fault.BadRequest, fault.CodeOf(err))

	require.NoError(t, f.Delete(ctx, owner, b.ID))
	_, err = f.Get(ctx, owner, b.ID)
	require.ErrorIs(t, err, errNotFound)
	_, err = f.links.Get(ctx, owner, l[0])
	assert.NoError(t, err)
}

func TestSimultaneousAdditionsAllTakeEffect(t *testing.T) {
	f := newFixture(t)
	ids, b := f.plainLinks(4), f.bundle()
	var adding sync.WaitGroup
	for _, id := range ids {
		adding.Go(func() {
			_, err := f.AddLinks(t.Context(), owner, b.ID, []link.ID{id})
			assert.NoError(t, err)
		})
	}
	adding.Wait()
	b, err := f.Get(t.Context(), owner, b.ID)
	require.NoError(t, err)
	assert.ElementsMatch(t, ids, b.Links)
}

func TestAFullBundleHasRoomOnceALinkIsDeleted(t *testing.T) {
	f := newFixture(t)
	b, extra := f.bundle(f.plainLinks(MaxLinks)...), f.plainLinks(1)
	_, err := f.AddLinks(t.Context(), owner, b.ID, extra)
	require.ErrorIs(t, err, errTooMany)
	require.NoError(t, f.links.Delete(t.Context(), owner, b.Links[0], nil))
	b, err = f.AddLinks(t.Context(), owner, b.ID, extra)
	require.NoError(t, err)
	assert.Len(t, b.Links, MaxLinks+1, "the deleted link keeps its place")

	_, err = f.links.Recover(t.Context(), owner, b.Links[:1])
	require.NoError(t, err)
	slices.Reverse(b.Links)
	_, err = f.Update(t.Context(), owner, b.ID, Edit{Links: &b.Links})
	require.NoError(t, err, "it can be reordered while it is overfull")
	_, err = f.AddLinks(t.Context(), owner, b.ID, f.plainLinks(1))
	require.ErrorIs(t, err, errTooMany)
}

func TestEveryMistakeIsNamedAndNothingIsStored(t *testing.T) {
	f := newFixture(t)
	foreign := f.createLinks(stranger, link.Input{})
	for _, input := range []Input{
		{Name: " ", Description: "a\x00", Links: foreign},
		{Name: strings.Repeat("é", maxName+1), Description: "\xff", Links: make([]link.ID, MaxLinks+1)},
	} {
		_, err := f.Create(t.Context(), owner, input)
		var fields []string
		for _, problem := range fault.All(err) {
			fields = append(fields, problem.Field)
		}
		assert.ElementsMatch(t, []string{"name", "description", "linkIds"}, fields)
	}
	page, err := f.List(t.Context(), owner, paging.Request{First: 10})
	require.NoError(t, err)
	assert.Empty(t, page.Items)
}

func TestABundleIsItsWorkspacesAlone(t *testing.T) {
	f := newFixture(t)
	ctx, b := t.Context(), f.bundle()
	unscoped := auth.Caller{ID: "maker", Workspace: owner.Workspace, Scopes: []auth.Scope{auth.CreateLinks}}
	for want, caller := range map[fault.Code]auth.Caller{fault.NotFound: stranger, fault.Forbidden: unscoped, fault.Unauthenticated: {}} {
		_, get := f.Get(ctx, caller, b.ID)
		_, update := f.Update(ctx, caller, b.ID, Edit{})
		_, add := f.AddLinks(ctx, caller, b.ID, nil)
		_, remove := f.RemoveLinks(ctx, caller, b.ID, nil)
		_, _, links := f.Links(ctx, caller, b, paging.Request{})
		_, stats := f.LinksToCount(ctx, caller, b)
		for i, err := range []error{get, update, add, remove, links, stats, f.Delete(ctx, caller, b.ID)} {
			assert.Equal(t, want, fault.CodeOf(err), "call %d", i)
		}
	}
	for count, caller := range []auth.Caller{stranger, owner} {
		page, err := f.List(ctx, caller, paging.Request{First: 10})
		require.NoError(t, err)
		assert.Len(t, page.Items, count)
	}
}

func TestStatisticsCombineTheLinksNowInTheBundle(t *testing.T) {
	f := newFixture(t)
	ids := f.plainLinks(4)
	var packer click.Packer
	for i, id := range ids {
		for range 1 << i {
			packer.Add(&click.Click{Link: id, Workspace: owner.Workspace, At: f.clock.Now().UnixMilli(), Visitor: 1})
		}
	}
	require.NoError(t, f.inbox.Store(t.Context(), spool.BatchID{1}, &packer))
	require.NoError(t, f.ledger.Fold(t.Context()))
	three, empty := f.bundle(ids[:3]...), f.bundle()
	require.NoError(t, f.links.Delete(t.Context(), owner, ids[1], nil))

	for want, b := range map[int]*Bundle{1 + 4: three, 0: empty} {
		counted, err := f.LinksToCount(t.Context(), owner, b)
		require.NoError(t, err)
		report, err := stats.New(f.ledger, f.links.Totals, f.clock.Now).Group(t.Context(), owner, counted, stats.Query{TimeZone: "UTC"})
		require.NoError(t, err)
		assert.EqualValues(t, want, report.Clicks)
	}
}
