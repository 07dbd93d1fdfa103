package link

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link/routing"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// overPage is a number of large links that one page cannot hold.
const overPage = pageBytes/(320<<10) + 3

func TestLargeLinks(t *testing.T) {
	s := newSite(t)

	s.run("have a cap, and one stored above it can still shrink, be disabled and be deleted", func(t *testing.T, f *fixture) {
		huge := largeRules(50, "é")
		_, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page, Campaign: Campaign{Plan: routing.Plan{Rules: huge}}}}, "")
		refused(t, err, "LIMIT_EXCEEDED rules")
		id := f.createLarge(1)[0]
		_, err = f.Update(f.ctx, f.caller, id, Edit{Settings: Settings{Campaign: Campaign{Plan: routing.Plan{Rules: huge}}}})
		refused(t, err, "LIMIT_EXCEEDED rules")

		_, err = f.links.UpdateByID(f.ctx, id, bson.M{"$set": bson.M{"campaign.plan.rules": huge}})
		require.NoError(t, err)
		assert.Equal(t, huge, f.get(id).Plan.Rules)
		_, err = f.Update(f.ctx, f.caller, id, Edit{Settings: Settings{Title: "larger"}})
		refused(t, err, "LIMIT_EXCEEDED rules")
		f.update(id, Edit{Settings: Settings{Disabled: true}})
		f.update(id, Edit{Settings: Settings{Campaign: Campaign{Plan: routing.Plan{Rules: huge[1:]}}}})
		require.NoError(t, f.Delete(f.ctx, f.caller, id))
	})

	s.run("are exported, blocked, deleted and erased a page at a time", func(t *testing.T, f *fixture) {
		ids := f.createLarge(overPage)
		var exported []ID
		require.NoError(t, f.Each(f.ctx, f.caller, Filter{}, func(links []*Link) error {
			assert.Less(t, len(links), overPage)
			assert.Equal(t, largeRules(50, "v"), links[0].Plan.Rules)
			exported = append(exported, idsOf(links)...)
			return nil
		}))
		assert.Equal(t, ids, exported)

		var pages []int
		f.Links = f.open(s.db, Options{OnChange: func(_ context.Context, keys []ID) { pages = append(pages, len(keys)) }})
		blocked, err := f.Block(f.ctx, Selection{Workspace: f.caller.Workspace}, Block{Source: SourceAdmin})
		require.NoError(t, err)
		assert.Equal(t, overPage, blocked)
		for _, remove := range []func(context.Context, auth.Caller, []ID) ([]error, error){f.DeleteMany, f.Erase} {
			pages = nil
			refusals, err := remove(f.ctx, f.caller, ids)
			require.NoError(t, err)
			assert.Equal(t, make([]error, overPage), refusals)
			assert.Equal(t, []int{25, 3}, pages)
		}
	})

	s.run("count against the memory of a request, and an edit that has no room changes none", func(t *testing.T, f *fixture) {
		ids := f.createLarge(5)
		request := func() context.Context {
			ctx, end, err := admission.New(admission.Options{Memory: 3 << 20}).Admit(f.ctx, f.caller, 0)
			require.NoError(t, err)
			t.Cleanup(end)
			return ctx
		}
		_, err := f.List(request(), f.caller, Query{First: 3})
		require.NoError(t, err)
		_, err = f.List(request(), f.caller, Query{First: 5})
		refused(t, err, "TOO_COMPLEX")
		_, err = f.UpdateMany(request(), f.caller, ids, BulkEdit{Edit: retitle})
		refused(t, err, "TOO_COMPLEX")
		for _, id := range ids {
			assert.EqualValues(t, 1, f.get(id).Revision)
		}
		_, err = f.DeleteMany(request(), f.caller, ids)
		require.NoError(t, err)
		_, err = f.Trash(request(), f.caller, paging.Request{First: 5})
		refused(t, err, "TOO_COMPLEX")
	})

	s.run("are imported over in rounds", func(t *testing.T, f *fixture) {
		var arrivals []Arrival
		for i, id := range f.createLarge(overPage) {
			arrivals = append(arrivals, Arrival{Edit: Edit{Settings: Settings{URL: page + "/moved"}}, Row: i, Codes: []string{id.Code()}})
		}
		outcomes, err := f.land(arrivals...)
		require.NoError(t, err)
		assert.Equal(t, slices.Repeat([]Outcome{Updated}, overPage), outcomes)
	})

	s.run("are read without their rules by those who need none", func(t *testing.T, f *fixture) {
		id := f.create(Input{
			Settings: Settings{
				URL:                page,
				Title:              "t",
				Tags:               []string{"a"},
				ExternalID:         "x",
				Metadata:           JSON("1"),
				Redirect:           301,
				StartsAt:           f.in(time.Hour),
				ExpiresAt:          f.in(2 * time.Hour),
				MaxClicks:          2,
				FallbackURL:        page,
				FallbackWhenBroken: true,
				Campaign:           Campaign{Plan: routing.Plan{Rules: largeRules(2, "v")}, Card: Card{Title: "card"}},
			},
			Alias:    new("summed-up"),
			Password: new("open sesame"),
		}).ID
		whole, plain := f.update(id, Edit{Settings: Settings{Disabled: true}, Alias: Set("summed-up-2"), FetchTitle: Set(true)}), f.create(Input{Settings: Settings{URL: page}})

		found, err := f.Across(f.ctx, []ID{id})
		require.NoError(t, err)
		assert.Equal(t, whole.Destinations(), found[id].Destinations())
		assert.Empty(t, found[id].Plan.Rules[0].Parameters)

		found, err = f.WithTrash(f.ctx, []ID{id, plain.ID})
		require.NoError(t, err)
		whole.Campaign.Plan, whole.Routed = routing.Plan{}, true
		assert.Equal(t, map[ID]*Link{id: whole, plain.ID: plain}, found)
		assert.True(t, found[id].Routed)
	})
}

// A relay takes every workspace's events, so these subtests take turns.
func TestHistoryOfLargeLinks(t *testing.T) {
	s := newSite(t)

	t.Run("holds only what changed, as does the oplog", func(t *testing.T) {
		f := s.server(t)
		id := f.createLarge(1)[0]
		for _, edit := range []Edit{{Settings: Settings{Title: "a"}}, {Settings: Settings{Tags: []string{"b"}}}, {Settings: Settings{MaxClicks: 1}}} {
			f.update(id, edit)
		}
		_, _, err := f.spend(id)
		require.NoError(t, err)
		require.NoError(t, f.Delete(f.ctx, f.caller, id))
		f.relay()
		entries, err := mongodb.FindAll[bson.Raw](f.ctx, f.history, bson.M{"link": id})
		require.NoError(t, err)
		require.Len(t, entries, 5)
		f.erase(id)
		// A router has no oplog.
		logged, _ := mongodb.FindAll[bson.Raw](f.ctx, s.db.Client().Database("local").Collection("oplog.rs"), bson.M{"op": "u", "o2._id": id})
		for _, written := range slices.Concat(entries, logged) {
			assert.Less(t, len(written), 2000)
		}
	})

	t.Run("gives every version and event whole, from entries that omit parts and entries that do not", func(t *testing.T) {
		f := s.server(t)
		long := func(letter string) string { return strings.Repeat(letter, 250) }
		url := func(letter string) string { return page + "/" + long(letter) }
		edits := func(letter string) []Edit {
			return []Edit{
				{Settings: Settings{URL: url(letter)}}, {Settings: Settings{Title: long(letter) + long(letter)}}, {Settings: Settings{ExternalID: long(letter) + "12345"}},
				{Settings: Settings{Metadata: JSON(`"` + url(letter) + `"`)}}, {Settings: Settings{FallbackURL: url(letter)}}, {Settings: Settings{Campaign: Campaign{Plan: routing.Plan{Rules: largeRules(1, letter)}}}},
				{Settings: Settings{Tags: strings.Split(letter+",b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,1,2,3,4,5,6,7", ",")}},
				{Settings: Settings{Campaign: Campaign{Plan: routing.Plan{Variants: []routing.Variant{{ID: "a", URL: url(letter), Weight: 1}, {ID: "b", URL: page, Weight: 1}}}}}},
				{Settings: Settings{Campaign: Campaign{Plan: routing.Plan{DeepLinks: routing.DeepLinks{IOS: url(letter)}}}}}, {Settings: Settings{Campaign: Campaign{Plan: routing.Plan{UTM: routing.UTM{Term: long(letter)}}}}},
				{Settings: Settings{Campaign: Campaign{Card: Card{Description: long(letter)}}}}, {Alias: Set(strings.Repeat(letter, 60))},
			}
		}
		want := []*Link{f.create(Input{Settings: Settings{URL: page, Redirect: 307, MaxClicks: 1, ExpiresAt: f.in(time.Hour), Campaign: Campaign{Plan: routing.Plan{ForwardQuery: true}}}})}
		id := want[0].ID
		var events []Event
		for i, edit := range slices.Concat(edits("x"), edits("y"), []Edit{{Blanks: Null("rules")}}, edits("z")) {
			before, err := f.find(f.ctx, id)
			require.NoError(t, err)
			if want = append(want, f.update(id, edit)); i%5 == 0 {
				// The first release stored the whole link in each entry.
				_, err = f.links.UpdateOne(f.ctx, bson.M{"_id": id, "outbox.revision": before.Revision + 1},
					bson.M{"$set": bson.M{"outbox.$.before": before.snapshot()}, "$unset": bson.M{"outbox.$.omitted": ""}})
				require.NoError(t, err)
			}
			if i == 19 {
				_, _, err := f.spend(id)
				require.NoError(t, err)
				want = append(want, f.get(id))
			}
			if i == 15 || i == 30 {
				events = append(events, f.relay()...)
			}
		}
		for _, l := range want {
			l.Mark, l.Spent = 0, 1 // No version has its own.
		}
		for range 2 {
			for _, size := range []int{1, 7, 100} {
				versions := f.allVersions(id, size)
				require.Len(t, versions, len(want))
				for _, v := range versions {
					require.Equal(t, want[v.Revision-1], v.Link, "revision %d in pages of %d", v.Revision, size)
				}
			}
			events = append(events, f.relay()...)
		}
		require.Len(t, events, len(want)-1)
		for i, event := range events {
			event.Link.Spent = 1
			require.Equal(t, want[i+1], event.Link)
		}
	})

	t.Run("keeps the parts for the events that wait in an erased link", func(t *testing.T) {
		f := s.server(t)
		id := f.createLarge(1)[0]
		f.update(id, Edit{Settings: Settings{Title: "last"}})
		require.NoError(t, f.Delete(f.ctx, f.caller, id))
		f.erase(id)
		events := f.relay()
		require.Equal(t, []string{"2 UPDATED title", "3 DELETED"}, told(events))
		for _, event := range events {
			assert.Equal(t, largeRules(50, "v"), event.Link.Plan.Rules)
		}
	})

	t.Run("has a version for a code that an import adds", func(t *testing.T) {
		f := s.server(t)
		f.create(Input{Settings: Settings{URL: page}, Alias: new("gains")})
		_, err := f.land(Arrival{Edit: Edit{Settings: Settings{URL: page}}, Codes: []string{"gains", "gained"}})
		require.NoError(t, err)
		assert.Equal(t, []string{"2 UPDATED alias"}, told(f.relay()))
	})
}
