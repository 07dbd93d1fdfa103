package store_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/imports"
	"hopline/internal/link/routing"
	"hopline/internal/link/screening"
	"hopline/internal/link/service"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
)

func limitEdits(f *linktest.Fixture, linksPerHour, editsPerHour int) {
	limitLinks(f, linksPerHour)
	f.Caller.Quota.EditsPerHour = editsPerHour
}

func editsLeft(f *linktest.Fixture) int {
	return f.Limiter.Peek(f.Ctx, f.EditQuota(f.Caller).Counters()...).Remaining
}

func TestQuotaOfEdits(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("every way to change a link pays by its size, and a refusal is free", func(t *testing.T, f *linktest.Fixture) {
		limitEdits(f, 10, 1000)
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, Tags: []string{"a"}, Extras: link.Extras{Routes: routing.Routes{Variants: []routing.Variant{{ID: "a", URL: linktest.Page, Weight: 1}, {ID: "b", URL: linktest.Page}}}}}}).ID
		left := 1000
		pays := func(cost int, _ any, err error) {
			t.Helper()
			require.NoError(t, err)
			left -= cost
			require.Equal(t, left, editsLeft(f))
		}
		pays(1, f.MustUpdate(id, retitle), nil)
		_, err := f.Promote(f.Ctx, f.Caller, id, "a")
		pays(1, nil, err)
		_, err = f.Restore(f.Ctx, f.Caller, id, 1, service.RestoreOptions{})
		pays(1, nil, err)
		_, err = f.RenameTag(f.Ctx, f.Caller, "a", "b")
		pays(1, nil, err)
		pays(0, nil, f.Delete(f.Ctx, f.Caller, id, nil))
		_, err = f.Recover(f.Ctx, f.Caller, []link.ID{id, "missing"})
		pays(1, nil, err)
		_, err = importRows(f, imports.Row{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page + "/imported"}}, Codes: []string{id.Code()}})
		pays(1, nil, err)
		pays(1, nil, f.ChargeEdit(f.Ctx, f.Caller))
		pays(largeCost, f.MustUpdate(id, link.Edit{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{Rules: largeRules(50, "v")}}}}), nil)
		results, err := f.UpdateMany(f.Ctx, f.Caller, []link.ID{id, "missing"}, service.BulkEdit{Edit: link.Edit{Settings: link.Settings{URL: "https://listed.example/"}}})
		pays(0, nil, err)
		linktest.Refused(t, results[0].Err, "URL_BLOCKED url")
		pays(largeCost, f.MustUpdate(id, link.Edit{Blanks: link.Null("rules")}), nil)
	})

	s.Run("a bulk call that does not fit changes nothing, and taking links down is free", func(t *testing.T, f *linktest.Fixture) {
		limitEdits(f, 10, 2*largeCost+1)
		large, small := createLarge(f, 3), linktest.IDsOf(f.MustCreateAll(linktest.Pages(2)...))
		_, err := f.UpdateMany(f.Ctx, f.Caller, large, service.BulkEdit{Edit: retitle})
		linktest.Refused(t, err, "LIMIT_EXCEEDED ids")
		_, err = f.UpdateMany(f.Ctx, f.Caller, large[:2], service.BulkEdit{Edit: retitle})
		require.NoError(t, err)
		_, err = f.UpdateMany(f.Ctx, f.Caller, small, service.BulkEdit{Edit: retitle})
		linktest.Refused(t, err, "RATE_LIMITED")
		assert.Equal(t, []string{"", "", ""}, []string{f.MustGet(large[2]).Title, f.MustGet(small[0]).Title, f.MustGet(small[1]).Title})

		f.MustUpdate(small[0], retitle)
		linktest.Refused(t, f.ChargeEdit(f.Ctx, f.Caller), "RATE_LIMITED")
		_, err = f.Update(f.Ctx, f.Caller, small[0], link.Edit{Settings: link.Settings{Disabled: true, Title: "more"}})
		linktest.Refused(t, err, "RATE_LIMITED")
		f.MustUpdate(small[0], link.Edit{Settings: link.Settings{Disabled: true}, ExpectedRevision: new(int64(2))})
		_, err = f.UpdateMany(f.Ctx, f.Caller, large, service.BulkEdit{Edit: link.Edit{Settings: link.Settings{Disabled: true}}})
		require.NoError(t, err)
		require.NoError(t, f.Delete(f.Ctx, f.Caller, large[0], nil))
		f.MustErase(large[0])
	})

	s.Run("a new alias costs a link, and a refused one is left free", func(t *testing.T, f *linktest.Fixture) {
		limitEdits(f, 3, 3)
		links := f.MustCreateAll(linktest.Pages(2)...)
		_, err := f.Update(f.Ctx, f.Caller, links[0].ID, link.Edit{Alias: link.Set(links[1].Code)})
		linktest.Refused(t, err, "ALIAS_TAKEN alias")
		f.MustUpdate(links[0].ID, link.Edit{Alias: link.Set("paid")})
		f.MustUpdate(links[0].ID, link.Edit{Alias: link.Set(links[0].Code)})
		assert.Equal(t, []int{0, 1}, []int{linksLeft(f), editsLeft(f)})
		_, err = f.Update(f.Ctx, f.Caller, links[0].ID, link.Edit{Alias: link.Set("unpaid/a")})
		linktest.Refused(t, err, "RATE_LIMITED")
		assert.Equal(t, 1, editsLeft(f))
		s.Server(t).MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("unpaid/a")})
	})

	s.Run("an import pays for further codes, and goes on after each wait", func(t *testing.T, f *linktest.Fixture) {
		limitEdits(f, 4, 2)
		var rows []imports.Row
		for i := range 3 {
			rows = append(rows, imports.Row{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page}}, Number: i, Codes: []string{fmt.Sprint("wait", i), fmt.Sprint("wait-more", i)}})
		}
		rows = append(rows, imports.Row{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page}}, Number: 3, Codes: []string{"wait-a", "wait-b", "wait-c", "wait-d", "wait-e"}})
		_, err := importRows(f, rows...)
		linktest.Refused(t, err, "RATE_LIMITED")
		assert.Equal(t, 2, f.Total())
		f.Clock.Advance(time.Hour)
		outcomes, err := importRows(f, rows...)
		require.NoError(t, err)
		assert.Equal(t, []imports.Outcome{imports.Created, imports.Created, imports.Created, imports.Refused}, outcomes)
		assert.Equal(t, 2, linksLeft(f))

		for i := range 3 {
			rows[i].Number, rows[i].Title = 10+i, "new"
		}
		rows[0].Codes = append(rows[0].Codes, "wait-third")
		_, err = importRows(f, rows[:3]...)
		linktest.Refused(t, err, "RATE_LIMITED")
		assert.Equal(t, []int{1, 0}, []int{linksLeft(f), editsLeft(f)})
		f.Clock.Advance(time.Hour)
		outcomes, err = importRows(f, rows[:3]...)
		require.NoError(t, err)
		assert.Equal(t, []imports.Outcome{imports.Updated, imports.Updated, imports.Updated}, outcomes)
	})

	s.Run("disabling a disabled link writes nothing", func(t *testing.T, f *linktest.Fixture) {
		id, disable := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID, link.Edit{Settings: link.Settings{Disabled: true}}
		first := f.MustUpdate(id, disable)
		assert.Equal(t, first, f.MustUpdate(id, disable))
		results, err := f.UpdateMany(f.Ctx, f.Caller, []link.ID{id}, service.BulkEdit{Edit: disable})
		require.NoError(t, err)
		assert.Equal(t, []link.Result{{Link: first}}, results)
		assert.Equal(t, first, f.MustGet(id))
	})

	s.Run("creates and edits ask for room on the disk, and nothing that takes a link down does", func(t *testing.T, f *linktest.Fixture) {
		ids := linktest.IDsOf(f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, Tags: []string{"a"}, MaxClicks: 1}}}, 3)...))
		var asked []bool
		f.Links = f.Open(s.DB, store.Options{DiskRoom: func(bulk bool) error {
			asked = append(asked, bulk)
			return fault.New(fault.Unavailable, "The disk is full.")
		}})
		full := func(_ any, err error) {
			t.Helper()
			linktest.Refused(t, err, "UNAVAILABLE")
		}
		full(f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}}, ""))
		full(f.Update(f.Ctx, f.Caller, ids[0], retitle))
		full(nil, f.ChargeEdit(f.Ctx, f.Caller))
		full(f.CreateMany(f.Ctx, f.Caller, linktest.Pages(2), ""))
		full(f.UpdateMany(f.Ctx, f.Caller, ids, service.BulkEdit{Edit: retitle}))
		full(f.RemoveTag(f.Ctx, f.Caller, "a"))
		full(importRows(f, imports.Row{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page}}}))
		full(importRows(f, imports.Row{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page + "/2"}}, Codes: []string{ids[0].Code()}}))

		_, _, err := f.Visit(ids[0])
		require.NoError(t, err)
		_, err = f.Block(f.Ctx, screening.Selection{ID: ids[0]}, link.Block{Source: link.SourceAdmin})
		require.NoError(t, err)
		f.MustUpdate(ids[0], link.Edit{Settings: link.Settings{Disabled: true}})
		_, err = f.DeleteMany(f.Ctx, f.Caller, ids[:2])
		require.NoError(t, err)
		f.MustErase(ids[0])
		assert.Equal(t, []bool{false, false, false, true, true, true, true, true}, asked)
	})
}

// importRows imports the rows over the workspace's links. Every call is a try of the same import.
func importRows(f *linktest.Fixture, rows ...imports.Row) (outcomes []imports.Outcome, err error) {
	f.T.Helper()
	importer, err := imports.New(f.Ctx, f.Store, f.Caller, imports.Options{Run: 1, Update: true})
	require.NoError(f.T, err)
	batch, err := importer.Check(f.Ctx, rows)
	require.NoError(f.T, err)
	results, err := importer.Write(f.Ctx, batch)
	for _, result := range results {
		outcomes = append(outcomes, result.Outcome)
	}
	return outcomes, err
}

var retitle = link.Edit{Settings: link.Settings{Title: "new"}}
