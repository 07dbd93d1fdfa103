package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/imports"
	"hopline/internal/link/search"
	"hopline/internal/link/store"
	"hopline/internal/link/totals"
)

func TestMostClickedCountsImportedTotals(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	var rows []imports.Row
	for code, clicks := range map[string]int64{"five": 5, "six": 5, "nine": 9, "seven": 0, "once": 0, "never": 0} {
		row := imports.Row{Number: len(rows), Codes: []string{code}, Clicks: clicks}
		row.Give("url", linktest.Page)
		rows = append(rows, row)
	}
	importer, err := imports.New(f.Ctx, f.Store, f.Caller, imports.Options{})
	require.NoError(t, err)
	batch, err := importer.Check(f.Ctx, rows)
	require.NoError(t, err)
	_, err = importer.Write(f.Ctx, batch)
	require.NoError(t, err)
	key := func(code string) link.ID { return link.Key("", code) }
	assertOrder := func(filter search.Filter, want ...string) {
		t.Helper()
		var got []string
		for _, id := range f.ListAll(search.Query{First: 1, Order: search.MostClicked, Filter: filter}) {
			got = append(got, id.Code())
		}
		assert.Equal(t, want, got)
	}

	require.NoError(t, f.NoteOneClick(f.Ctx, []link.ID{key("six"), key("once")}))
	require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{key("seven"): {People: 7}, key("five"): {Bots: 20}}))
	assertOrder(search.Filter{}, "nine", "seven", "six", "five", "once", "never")
	assertOrder(search.Filter{Search: "example"}, "nine", "seven", "six", "five", "once", "never")
	assertOrder(search.Filter{Clicked: new(true)}, "seven", "six", "once")
	assertOrder(search.Filter{Clicked: new(false)}, "nine", "five", "never")

	// An edit keeps a link's place, and clicks that are imported singly do not count twice.
	require.NoError(t, f.RewriteAsInstallation(f.Ctx, []link.ID{key("nine"), key("six"), key("seven"), key("once")}, f.In(0), func(d *store.Document) bool {
		if d.Settings.Title = "Edited"; d.ID == key("nine") {
			d.ExplainedClicks = 8
		}
		return true
	}))
	assertOrder(search.Filter{}, "seven", "six", "five", "nine", "once", "never")
	require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{key("nine"): {People: 7}}))
	assertOrder(search.Filter{}, "nine", "seven", "six", "five", "once", "never")
	assert.EqualValues(t, 1, f.MustGet(key("nine")).ImportedClicks)
}
