package store_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/imports"
	"hopline/internal/link/routing"
	"hopline/internal/link/screening"
	"hopline/internal/link/search"
	"hopline/internal/link/service"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// overPage is a number of large links that one page cannot hold.
const overPage = store.PageBytes/(320<<10) + 3

func TestLargeLinks(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("have a cap, and one stored above it can still shrink, be disabled and be deleted", func(t *testing.T, f *linktest.Fixture) {
		huge := largeRules(50, "é")
		_, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page, Extras: link.Extras{Routes: routing.Routes{Rules: huge}}}}, "")
		linktest.Refused(t, err, "LIMIT_EXCEEDED rules")
		id := createLarge(f, 1)[0]
		_, err = f.Update(f.Ctx, f.Caller, id, link.Edit{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{Rules: huge}}}})
		linktest.Refused(t, err, "LIMIT_EXCEEDED rules")

		_, err = f.Collection.UpdateByID(f.Ctx, id, bson.M{"$set": bson.M{"campaign.plan.rules": huge}})
		require.NoError(t, err)
		assert.Equal(t, huge, f.MustGet(id).Rules)
		_, err = f.Update(f.Ctx, f.Caller, id, link.Edit{Settings: link.Settings{Title: "larger"}})
		linktest.Refused(t, err, "LIMIT_EXCEEDED rules")
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Disabled: true}})
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{Rules: huge[1:]}}}})
		require.NoError(t, f.Delete(f.Ctx, f.Caller, id, nil))
	})

	s.Run("are exported, blocked, deleted and erased a page at a time", func(t *testing.T, f *linktest.Fixture) {
		ids := createLarge(f, overPage)
		var exported []link.ID
		require.NoError(t, f.Each(f.Ctx, f.Caller, search.Filter{}, func(links []*link.Link) error {
			assert.Less(t, len(links), overPage)
			assert.Equal(t, largeRules(50, "v"), links[0].Rules)
			exported = append(exported, linktest.IDsOf(links)...)
			return nil
		}))
		assert.Equal(t, ids, exported)

		var pages []int
		f.Links = f.Open(s.DB, store.Options{OnChange: func(_ context.Context, keys []link.ID) { pages = append(pages, len(keys)) }})
		blocked, err := f.Block(f.Ctx, screening.Selection{Workspace: f.Caller.Workspace}, link.Block{Source: link.SourceAdmin})
		require.NoError(t, err)
		assert.Equal(t, overPage, blocked)
		for _, remove := range []func(context.Context, auth.Caller, []link.ID) ([]error, error){f.DeleteMany, f.Erase} {
			pages = nil
			refusals, err := remove(f.Ctx, f.Caller, ids)
			require.NoError(t, err)
			assert.Equal(t, make([]error, overPage), refusals)
			assert.Equal(t, []int{25, 3}, pages)
		}
	})

	s.Run("count against the memory of a request, and an edit that has no room changes none", func(t *testing.T, f *linktest.Fixture) {
		ids := createLarge(f, 5)
		request := func() context.Context {
			ctx, end, err := admission.New(admission.Options{Memory: 3 << 20}).Admit(f.Ctx, f.Caller, 0)
			require.NoError(t, err)
			t.Cleanup(end)
			return ctx
		}
		_, err := f.List(request(), f.Caller, search.Query{First: 3})
		require.NoError(t, err)
		_, err = f.List(request(), f.Caller, search.Query{First: 5})
		linktest.Refused(t, err, "TOO_COMPLEX")
		_, err = f.UpdateMany(request(), f.Caller, ids, service.BulkEdit{Edit: retitle})
		linktest.Refused(t, err, "TOO_COMPLEX")
		for _, id := range ids {
			assert.EqualValues(t, 1, f.MustGet(id).Revision)
		}
		_, err = f.DeleteMany(request(), f.Caller, ids)
		require.NoError(t, err)
		_, err = f.Trash(request(), f.Caller, paging.Request{First: 5})
		linktest.Refused(t, err, "TOO_COMPLEX")
	})

	s.Run("are imported over a few at a time", func(t *testing.T, f *linktest.Fixture) {
		var rows []imports.Row
		for i, id := range createLarge(f, overPage) {
			rows = append(rows, imports.Row{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page + "/moved"}}, Number: i, Codes: []string{id.Code()}})
		}
		outcomes, err := importRows(f, rows...)
		require.NoError(t, err)
		assert.Equal(t, slices.Repeat([]imports.Outcome{imports.Updated}, overPage), outcomes)
	})

	s.Run("are read without their rules by those who need none", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{
			Settings: link.Settings{
				URL:                linktest.Page,
				Title:              "t",
				Tags:               []string{"a"},
				ExternalID:         "x",
				Metadata:           link.JSON("1"),
				Redirect:           301,
				StartsAt:           f.In(time.Hour),
				ExpiresAt:          f.In(2 * time.Hour),
				MaxClicks:          2,
				FallbackURL:        linktest.Page,
				FallbackWhenBroken: true,
				Extras:             link.Extras{Routes: routing.Routes{Rules: largeRules(2, "v")}, Card: link.Card{Title: "card"}},
			},
			Alias:    new("summed-up"),
			Password: new("open sesame"),
		}).ID
		whole, plain := f.MustUpdate(id, link.Edit{Settings: link.Settings{Disabled: true}, Alias: link.Set("summed-up-2"), FetchTitle: link.Set(true)}), f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})

		found, err := f.FindWithDestinations(f.Ctx, []link.ID{id})
		require.NoError(t, err)
		assert.Equal(t, whole.Destinations(), found[id].Destinations())
		assert.Empty(t, found[id].Rules[0].Parameters)

		clear(found)
		require.NoError(t, f.EachOf(f.Ctx, []link.ID{id, plain.ID}, func(l *link.Link) { found[l.ID] = l }))
		whole.Routes, whole.Routed = routing.Routes{}, true
		assert.Equal(t, map[link.ID]*link.Link{id: whole, plain.ID: plain}, found)
		assert.True(t, found[id].Routed)
	})
}

// A relay takes every workspace's events, so these subtests take turns.
func TestHistoryOfLargeLinks(t *testing.T) {
	s := linktest.NewSite(t)

	t.Run("holds only what changed, as does the oplog", func(t *testing.T) {
		f := s.Server(t)
		id := createLarge(f, 1)[0]
		for _, edit := range []link.Edit{{Settings: link.Settings{Title: "a"}}, {Settings: link.Settings{Tags: []string{"b"}}}, {Settings: link.Settings{MaxClicks: 1}}} {
			f.MustUpdate(id, edit)
		}
		_, _, err := f.Visit(id)
		require.NoError(t, err)
		require.NoError(t, f.Delete(f.Ctx, f.Caller, id, nil))
		f.Relay()
		entries, err := mongodb.FindAll[bson.Raw](f.Ctx, f.Site.DB.Collection("link_history"), bson.M{"link": id})
		require.NoError(t, err)
		require.Len(t, entries, 5)
		f.MustErase(id)
		// A router has no oplog.
		logged, _ := mongodb.FindAll[bson.Raw](f.Ctx, s.DB.Client().Database("local").Collection("oplog.rs"), bson.M{"op": "u", "o2._id": id})
		for _, written := range slices.Concat(entries, logged) {
			assert.Less(t, len(written), 2000)
		}
	})

	t.Run("gives every version and event whole, from entries that omit fields and entries that do not", func(t *testing.T) {
		f := s.Server(t)
		long := func(letter string) string { return strings.Repeat(letter, 250) }
		url := func(letter string) string { return linktest.Page + "/" + long(letter) }
		edits := func(letter string) []link.Edit {
			return []link.Edit{
				{Settings: link.Settings{URL: url(letter)}}, {Settings: link.Settings{Title: long(letter) + long(letter)}}, {Settings: link.Settings{ExternalID: long(letter) + "12345"}},
				{Settings: link.Settings{Metadata: link.JSON(`"` + url(letter) + `"`)}}, {Settings: link.Settings{FallbackURL: url(letter)}}, {Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{Rules: largeRules(1, letter)}}}},
				{Settings: link.Settings{Tags: strings.Split(letter+",b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,1,2,3,4,5,6,7", ",")}},
				{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{Variants: []routing.Variant{{ID: "a", URL: url(letter), Weight: 1}, {ID: "b", URL: linktest.Page, Weight: 1}}}}}},
				{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{DeepLinks: routing.DeepLinks{IOS: url(letter)}}}}}, {Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{UTM: routing.UTM{Term: long(letter)}}}}},
				{Settings: link.Settings{Extras: link.Extras{Card: link.Card{Description: long(letter)}}}}, {Alias: link.Set(strings.Repeat(letter, 60))},
			}
		}
		want := []*link.Link{f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, Redirect: 307, MaxClicks: 1, ExpiresAt: f.In(time.Hour), Extras: link.Extras{Routes: routing.Routes{ForwardQuery: true}}}})}
		id := want[0].ID
		var events []link.Event
		for i, edit := range slices.Concat(edits("x"), edits("y"), []link.Edit{{Blanks: link.Null("rules")}}, edits("z")) {
			before, err := f.Find(f.Ctx, id)
			require.NoError(t, err)
			if want = append(want, f.MustUpdate(id, edit)); i%5 == 0 {
				// The first release stored the whole link in each entry.
				_, err = f.Collection.UpdateOne(f.Ctx, bson.M{"_id": id, "outbox.revision": before.Revision + 1},
					bson.M{"$set": bson.M{"outbox.$.before": before.Snapshot()}, "$unset": bson.M{"outbox.$.omitted": ""}})
				require.NoError(t, err)
			}
			if i == 19 {
				_, _, err := f.Visit(id)
				require.NoError(t, err)
				want = append(want, f.MustGet(id))
			}
			if i == 15 || i == 30 {
				events = append(events, f.Relay()...)
			}
		}
		for _, l := range want {
			l.ScreenedAt, l.Spent = 0, 1 // No version has its own.
		}
		for range 2 {
			for _, size := range []int{1, 7, 100} {
				versions := f.AllVersions(id, size)
				require.Len(t, versions, len(want))
				for _, v := range versions {
					require.Equal(t, want[v.Revision-1], v.Link, "revision %d in pages of %d", v.Revision, size)
				}
			}
			events = append(events, f.Relay()...)
		}
		require.Len(t, events, len(want)-1)
		for i, event := range events {
			event.Link.Spent = 1
			require.Equal(t, want[i+1], event.Link)
		}
	})

	t.Run("keeps the large fields for the events that wait in an erased link", func(t *testing.T) {
		f := s.Server(t)
		id := createLarge(f, 1)[0]
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "last"}})
		require.NoError(t, f.Delete(f.Ctx, f.Caller, id, nil))
		f.MustErase(id)
		events := f.Relay()
		require.Equal(t, []string{"2 UPDATED title", "3 DELETED"}, summaries(events))
		for _, event := range events {
			assert.Equal(t, largeRules(50, "v"), event.Link.Rules)
		}
	})

	t.Run("has a version for a code that an import adds", func(t *testing.T) {
		f := s.Server(t)
		f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("gains")})
		_, err := importRows(f, imports.Row{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page}}, Codes: []string{"gains", "gained"}})
		require.NoError(t, err)
		assert.Equal(t, []string{"2 UPDATED alias"}, summaries(f.Relay()))
	})
}

// largeRules returns n rules of about 6.4 KB each. Fifty make a link of 320 KB.
func largeRules(n int, letter string) []routing.Rule {
	rules := make([]routing.Rule, n)
	for i := range rules {
		rules[i].URL = fmt.Sprintf("%s/%d/%s", linktest.Page, i, strings.Repeat("u", 1200))
		for j := range 10 {
			rules[i].Parameters = append(rules[i].Parameters, routing.Parameter{Name: fmt.Sprint(j, strings.Repeat("n", 250)), Value: strings.Repeat(letter, 250)})
		}
	}
	return rules
}

// largeCost is how many edits a change to a link with fifty such rules counts as.
const largeCost = 81

func createLarge(f *linktest.Fixture, n int) []link.ID {
	return linktest.IDsOf(f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, Extras: link.Extras{Routes: routing.Routes{Rules: largeRules(50, "v")}}}}}, n)...))
}
