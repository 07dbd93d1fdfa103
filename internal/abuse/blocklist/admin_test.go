package blocklist_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

func TestTheAdminsClosestEntryDecides(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.load(save(t, "list.txt", "x.good.example\nhttps://good.example/page\nfeed.example"))
	for _, entry := range []string{"good.example", "ok.bad.example", "both.example", "https://feed.example/fine"} {
		f.add(blocklist.Allow, entry)
	}
	for _, entry := range []string{"bad.example", "evil.good.example", "both.example"} {
		f.add(blocklist.Block, entry)
	}
	server := f.server()
	for url, source := range map[string]string{
		"x.good.example": "", "good.example/page": "", "www.ok.bad.example": "", "feed.example/fine": "",
		"bad.example": "admin", "a.evil.good.example": "admin", "both.example": "admin", "feed.example": "list.txt",
	} {
		var got []string
		for _, listing := range server.Check(to(t, url)) {
			got = append(got, listing.Source)
		}
		assert.Equal(t, source, strings.Join(got, ""), url)
		assert.Equal(t, source == "", server.Allows(to(t, url)), url)
	}
	assert.False(t, server.Allows(to(t, "unknown.example")))
	assert.Equal(t, []string{"feed.example"}, f.entries())
}

func TestEditsAreListedQueuedAndAudited(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	require.NoError(t, mongodb.Migrate(t.Context(), f.db, blocklist.Schema))
	f.add(blocklist.Allow, "good.example")
	assert.Equal(t, []destination.ListChange{{Host: "good.example", Subdomains: true}}, f.settle())
	for _, entry := range []string{"*.zip", "http://Docs.example/a", " Bad.Example. "} {
		f.clock.Advance(time.Second)
		f.add(blocklist.Block, entry)
	}
	_, err := f.admin.Add(t.Context(), root, blocklist.Block, "bad.example", "$phishing")
	require.NoError(t, err)
	f.settle()

	first, err := f.admin.Entries(t.Context(), root, blocklist.Block, paging.Request{First: 2})
	require.NoError(t, err)
	rest, err := f.admin.Entries(t.Context(), root, blocklist.Block, paging.Request{First: 2, After: first.Cursors[1]})
	require.NoError(t, err)
	assert.Equal(t, "$phishing", first.Items[0].Note)
	var values []string
	for _, entry := range append(first.Items, rest.Items...) {
		values = append(values, entry.Value)
		require.NoError(t, f.admin.Remove(t.Context(), root, blocklist.Block, entry.Value))
	}
	assert.Equal(t, []string{"bad.example", "docs.example/a", "zip"}, values)
	assert.False(t, listed(f.lists, "bad.example"))
	assert.Len(t, f.settle(), 3)

	log, err := f.audit.OfInstallation(t.Context(), root, paging.Request{First: 20})
	require.NoError(t, err)
	require.Len(t, log.Items, 8)
	assert.EqualValues(t, "list.removed", log.Items[0].Action)
	assert.Equal(t, "zip", log.Items[0].Target)
}

func TestABadEditNamesItsField(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	add := func(kind blocklist.Kind, entry, note string) error {
		_, err := f.admin.Add(t.Context(), root, kind, entry, note)
		return err
	}
	for field, errs := range map[string][]error{
		"entry": {
			add(blocklist.Block, "", ""), add(blocklist.Block, "com", ""), add(blocklist.Allow, "192.0.2.0/24", ""),
			f.admin.Remove(t.Context(), root, blocklist.Block, "absent.example"),
		},
		"note": {add(blocklist.Block, "bad.example", strings.Repeat("n", 501))},
		"kind": {add("grey", "bad.example", "")},
	} {
		for _, err := range errs {
			require.Len(t, fault.All(err), 1, field)
			assert.Equal(t, field, fault.All(err)[0].Field)
		}
	}
	f.clock.Advance(time.Hour)
	assert.Empty(t, f.settle())
}

func TestOnlyAnAdminSeesOrEditsTheLists(t *testing.T) {
	t.Parallel()
	admin, ctx := newFixture(t).admin, t.Context()
	owner := auth.Caller{ID: "owner", User: "owner", Workspace: "w", Scopes: auth.AllScopes()}
	_, add := admin.Add(ctx, owner, blocklist.Allow, "bad.example", "")
	_, entries := admin.Entries(ctx, owner, blocklist.Block, paging.Request{First: 1})
	_, sources := admin.Sources(ctx, owner)
	for _, err := range []error{add, entries, sources, admin.Remove(ctx, owner, blocklist.Block, "bad.example"), admin.RemoveSource(ctx, owner, "00")} {
		assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	}
}
