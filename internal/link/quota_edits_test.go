package link

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
)

func limitEdits(f *fixture, linksPerHour, editsPerHour int) {
	limitLinks(f, linksPerHour)
	f.caller.Quota.EditsPerHour = editsPerHour
}

func editsLeft(f *fixture) int {
	return f.limiter.Peek(f.ctx, f.editBill(f.caller).counters()...).Remaining
}

func TestQuotaOfEdits(t *testing.T) {
	s := newSite(t)

	s.run("every way to change a link pays by its size, and a refusal is free", func(t *testing.T, f *fixture) {
		limitEdits(f, 10, 1000)
		id := f.create(Input{Settings: Settings{URL: page, Tags: []string{"a"}, Campaign: Campaign{Plan: routing.Plan{Variants: []routing.Variant{{ID: "a", URL: page, Weight: 1}, {ID: "b", URL: page}}}}}}).ID
		left := 1000
		pays := func(cost int, _ any, err error) {
			t.Helper()
			require.NoError(t, err)
			left -= cost
			require.Equal(t, left, editsLeft(f))
		}
		pays(1, f.update(id, retitle), nil)
		_, err := f.Promote(f.ctx, f.caller, id, "a")
		pays(1, nil, err)
		_, err = f.Restore(f.ctx, f.caller, id, 1, RestoreOptions{})
		pays(1, nil, err)
		_, err = f.RenameTag(f.ctx, f.caller, "a", "b")
		pays(1, nil, err)
		pays(0, nil, f.Delete(f.ctx, f.caller, id))
		_, err = f.Recover(f.ctx, f.caller, []ID{id, "missing"})
		pays(1, nil, err)
		_, err = f.land(Arrival{Edit: Edit{Settings: Settings{URL: page + "/imported"}}, Codes: []string{id.Code()}})
		pays(1, nil, err)
		pays(1, nil, f.ChargeEdit(f.ctx, f.caller))
		pays(largeCost, f.update(id, Edit{Settings: Settings{Campaign: Campaign{Plan: routing.Plan{Rules: largeRules(50, "v")}}}}), nil)
		results, err := f.UpdateMany(f.ctx, f.caller, []ID{id, "missing"}, BulkEdit{Edit: Edit{Settings: Settings{URL: "https://listed.example/"}}})
		pays(0, nil, err)
		refused(t, results[0].Err, "URL_BLOCKED url")
		pays(largeCost, f.update(id, Edit{Blanks: Null("rules")}), nil)
	})

	s.run("a bulk call that does not fit changes nothing, and taking links down is free", func(t *testing.T, f *fixture) {
		limitEdits(f, 10, 2*largeCost+1)
		large, small := f.createLarge(3), idsOf(f.createAll(pages(2)...))
		_, err := f.UpdateMany(f.ctx, f.caller, large, BulkEdit{Edit: retitle})
		refused(t, err, "LIMIT_EXCEEDED ids")
		_, err = f.UpdateMany(f.ctx, f.caller, large[:2], BulkEdit{Edit: retitle})
		require.NoError(t, err)
		_, err = f.UpdateMany(f.ctx, f.caller, small, BulkEdit{Edit: retitle})
		refused(t, err, "RATE_LIMITED")
		assert.Equal(t, []string{"", "", ""}, []string{f.get(large[2]).Title, f.get(small[0]).Title, f.get(small[1]).Title})

		f.update(small[0], retitle)
		refused(t, f.ChargeEdit(f.ctx, f.caller), "RATE_LIMITED")
		_, err = f.Update(f.ctx, f.caller, small[0], Edit{Settings: Settings{Disabled: true, Title: "more"}})
		refused(t, err, "RATE_LIMITED")
		f.update(small[0], Edit{Settings: Settings{Disabled: true}, ExpectedRevision: new(int64(2))})
		_, err = f.UpdateMany(f.ctx, f.caller, large, BulkEdit{Edit: Edit{Settings: Settings{Disabled: true}}})
		require.NoError(t, err)
		require.NoError(t, f.Delete(f.ctx, f.caller, large[0]))
		f.erase(large[0])
	})

	s.run("a new alias costs a link, and a refused one is left free", func(t *testing.T, f *fixture) {
		limitEdits(f, 3, 3)
		links := f.createAll(pages(2)...)
		_, err := f.Update(f.ctx, f.caller, links[0].ID, Edit{Alias: Set(links[1].Code)})
		refused(t, err, "ALIAS_TAKEN alias")
		f.update(links[0].ID, Edit{Alias: Set("paid")})
		f.update(links[0].ID, Edit{Alias: Set(links[0].Code)})
		assert.Equal(t, []int{0, 1}, []int{linksLeft(f), editsLeft(f)})
		_, err = f.Update(f.ctx, f.caller, links[0].ID, Edit{Alias: Set("unpaid/a")})
		refused(t, err, "RATE_LIMITED")
		assert.Equal(t, 1, editsLeft(f))
		s.server(t).create(Input{Settings: Settings{URL: page}, Alias: new("unpaid/a")})
	})

	s.run("an import pays for further codes, and goes on after each wait", func(t *testing.T, f *fixture) {
		limitEdits(f, 4, 2)
		var arrivals []Arrival
		for i := range 3 {
			arrivals = append(arrivals, Arrival{Edit: Edit{Settings: Settings{URL: page}}, Row: i, Codes: []string{fmt.Sprint("wait", i), fmt.Sprint("wait-more", i)}})
		}
		arrivals = append(arrivals, Arrival{Edit: Edit{Settings: Settings{URL: page}}, Row: 3, Codes: []string{"wait-a", "wait-b", "wait-c", "wait-d", "wait-e"}})
		_, err := f.land(arrivals...)
		refused(t, err, "RATE_LIMITED")
		assert.Equal(t, 2, f.count())
		f.clock.Advance(time.Hour)
		outcomes, err := f.land(arrivals...)
		require.NoError(t, err)
		assert.Equal(t, []Outcome{Created, Created, Created, Refused}, outcomes)
		assert.Equal(t, 2, linksLeft(f))

		for i := range 3 {
			arrivals[i].Row, arrivals[i].Title = 10+i, "new"
		}
		arrivals[0].Codes = append(arrivals[0].Codes, "wait-third")
		_, err = f.land(arrivals[:3]...)
		refused(t, err, "RATE_LIMITED")
		assert.Equal(t, []int{1, 0}, []int{linksLeft(f), editsLeft(f)})
		f.clock.Advance(time.Hour)
		outcomes, err = f.land(arrivals[:3]...)
		require.NoError(t, err)
		assert.Equal(t, []Outcome{Updated, Updated, Updated}, outcomes)
	})

	// The job takes every workspace's changes, so this one has a database of its own.
	t.Run("a tag's job leaves its starter some edits", func(t *testing.T) {
		f := newSite(t).server(t)
		limitEdits(f, 20, 10)
		links := f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: page, Tags: []string{"old"}}}}, 11)...)
		_, err := f.RemoveTag(f.ctx, f.caller, "old")
		require.NoError(t, err)
		require.NoError(t, f.TagJob(allowed).Run(f.ctx, nil))
		assert.Equal(t, 2, editsLeft(f))
		f.update(links[0].ID, retitle)
		f.clock.Advance(time.Hour)
		require.NoError(t, f.TagJob(allowed).Run(f.ctx, nil))
		assert.Empty(t, f.allTags(""))
	})

	s.run("disabling a disabled link writes nothing", func(t *testing.T, f *fixture) {
		id, disable := f.create(Input{Settings: Settings{URL: page}}).ID, Edit{Settings: Settings{Disabled: true}}
		first := f.update(id, disable)
		assert.Equal(t, first, f.update(id, disable))
		results, err := f.UpdateMany(f.ctx, f.caller, []ID{id}, BulkEdit{Edit: disable})
		require.NoError(t, err)
		assert.Equal(t, []Result{{Link: first}}, results)
		assert.Equal(t, first, f.get(id))
	})

	s.run("a tag's change that needs more than the quota is a job that waits", func(t *testing.T, f *fixture) {
		limitEdits(f, 10, 2)
		f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: page, Tags: []string{"old"}}}}, 3)...)
		change, err := f.RenameTag(f.ctx, f.caller, "old", "new")
		require.NoError(t, err)
		assert.False(t, change.Done)
		require.NoError(t, f.TagJob(allowed).Run(f.ctx, nil))
		running, err := f.RunningTagChange(f.ctx, f.caller)
		require.NoError(t, err)
		assert.Equal(t, &TagChange{From: "old", To: "new", Changed: 2}, running)
		f.clock.Advance(time.Hour)
		require.NoError(t, f.TagJob(allowed).Run(f.ctx, nil))
		assert.Equal(t, []Tag{{"new", 3, true}}, f.allTags(""))
	})

	s.run("creates and edits ask for room on the disk, and nothing that takes a link down does", func(t *testing.T, f *fixture) {
		ids := idsOf(f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: page, Tags: []string{"a"}, MaxClicks: 1}}}, 3)...))
		var asked []bool
		f.Links = f.open(s.db, Options{DiskRoom: func(bulk bool) error {
			asked = append(asked, bulk)
			return fault.New(fault.Unavailable, "The disk is full.")
		}})
		full := func(_ any, err error) {
			t.Helper()
			refused(t, err, "UNAVAILABLE")
		}
		full(f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}}, ""))
		full(f.Update(f.ctx, f.caller, ids[0], retitle))
		full(nil, f.ChargeEdit(f.ctx, f.caller))
		full(f.CreateMany(f.ctx, f.caller, pages(2), ""))
		full(f.UpdateMany(f.ctx, f.caller, ids, BulkEdit{Edit: retitle}))
		full(f.RemoveTag(f.ctx, f.caller, "a"))
		full(f.land(Arrival{Edit: Edit{Settings: Settings{URL: page}}}))
		full(f.land(Arrival{Edit: Edit{Settings: Settings{URL: page + "/2"}}, Codes: []string{ids[0].Code()}}))

		_, _, err := f.spend(ids[0])
		require.NoError(t, err)
		_, err = f.Block(f.ctx, Selection{ID: ids[0]}, Block{Source: SourceAdmin})
		require.NoError(t, err)
		f.update(ids[0], Edit{Settings: Settings{Disabled: true}})
		_, err = f.DeleteMany(f.ctx, f.caller, ids[:2])
		require.NoError(t, err)
		f.erase(ids[0])
		assert.Equal(t, []bool{false, false, false, true, true, true, true, true}, asked)
	})
}
