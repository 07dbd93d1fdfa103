package service_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/link/totals"
)

func TestEdit(t *testing.T) {
	s := linktest.NewSite(t)
	full := func(f *linktest.Fixture) link.Input {
		return link.Input{
			Settings: link.Settings{
				URL:        linktest.Page,
				Title:      "t",
				Tags:       []string{"a"},
				ExternalID: "x",
				Metadata:   link.JSON("{}"),
				StartsAt:   f.In(time.Hour),
				ExpiresAt:  f.In(2 * time.Hour),
				MaxClicks:  1,
			},
		}
	}

	s.Run("null clears a field", func(t *testing.T, f *linktest.Fixture) {
		made := f.MustCreate(full(f))
		f.Clock.Advance(time.Second)
		edited := f.MustUpdate(made.ID, link.Edit{Blanks: link.Null("title", "tags", "externalId", "metadata", "startsAt", "expiresAt", "maxClicks")})
		want := &link.Link{
			ID: made.ID, Workspace: made.Workspace, Settings: link.Settings{URL: linktest.Page, Redirect: 302, Tags: []string{}}, Revision: 2,
			Code: made.Code, Codes: made.Codes, Domain: made.Domain, ShortURL: made.ShortURL,
			CreatedAt: made.CreatedAt, CreatedBy: link.ActorOf(f.Caller), UpdatedAt: f.In(0),
		}
		want.ScreenedAt = made.ScreenedAt
		assert.Equal(t, want, edited)
		assert.Equal(t, want, f.MustGet(made.ID))
	})

	s.Run("a link that is expired or listed can still be edited", func(t *testing.T, f *linktest.Fixture) {
		made := f.MustCreate(full(f))
		_, err := f.Update(f.Ctx, f.Caller, made.ID, link.Edit{Settings: link.Settings{StartsAt: f.In(3 * time.Hour)}})
		linktest.Refused(t, err, "INVALID startsAt")
		f.Clock.Advance(3 * time.Hour)
		_, err = f.Collection.UpdateByID(f.Ctx, made.ID, bson.M{"$set": bson.M{"url": "https://listed.example/"}})
		require.NoError(t, err)
		f.MustUpdate(made.ID, link.Edit{Settings: link.Settings{URL: "https://listed.example/", Title: "new", Disabled: true, ExpiresAt: made.ExpiresAt}})
		assert.Equal(t, link.Disabled, f.Status(made.ID))
	})

	s.Run("earlier codes keep working and stay the link's", func(t *testing.T, f *linktest.Fixture) {
		made, other := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("one")}), f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("other")})
		for _, alias := range []string{"two", "three", "one", "two", "two"} {
			made = f.MustUpdate(made.ID, link.Edit{Alias: link.Set(alias)})
		}
		assert.Equal(t, []string{"two", "one", "three"}, made.Codes)
		assert.Equal(t, link.Key("", "one"), made.ID)
		for _, code := range made.Codes {
			targets, err := f.Targets(f.Ctx, []link.ID{link.Key("", code)})
			require.NoError(t, err)
			assert.Equal(t, map[link.ID]link.Target{link.Key("", code): made.Target()}, targets)
			found, err := f.GetByCode(f.Ctx, f.Caller, "", code)
			require.NoError(t, err)
			assert.Equal(t, made, found)
			_, err = f.Update(f.Ctx, f.Caller, other.ID, link.Edit{Alias: link.Set(code)})
			linktest.Refused(t, err, "ALIAS_TAKEN alias")
		}
		_, err := f.Get(f.Ctx, f.Caller, link.Key("", "two"))
		linktest.Refused(t, err, "NOT_FOUND id")
	})

	s.Run("the code of an unfinished edit leads nowhere until a retry", func(t *testing.T, f *linktest.Fixture) {
		made, key := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}), link.Key("", "halfway")
		_, err := f.Collection.InsertOne(f.Ctx, bson.M{"_id": key, "link": made.ID})
		require.NoError(t, err)
		targets, err := f.Targets(f.Ctx, []link.ID{key})
		require.NoError(t, err)
		assert.Empty(t, targets)
		_, err = f.GetByCode(f.Ctx, f.Caller, "", "halfway")
		linktest.Refused(t, err, "NOT_FOUND code")
		f.MustUpdate(made.ID, link.Edit{Alias: link.Set("halfway")})
		assert.Equal(t, link.Active, f.Status(key))
	})

	s.Run("simultaneous edits all take effect", func(t *testing.T, f *linktest.Fixture) {
		made := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})
		edits := []link.Edit{{Settings: link.Settings{Title: "t"}}, {Settings: link.Settings{Disabled: true}}}
		for i := range 6 {
			edits = append(edits, link.Edit{Alias: link.Set(fmt.Sprint("racer", i))})
		}
		linktest.Simultaneously(len(edits), func(i int) {
			_, err := f.Update(f.Ctx, f.Caller, made.ID, edits[i])
			assert.NoError(t, err)
		})
		made = f.MustGet(made.ID)
		assert.Equal(t, "t", made.Title)
		assert.True(t, made.Disabled)
		assert.Len(t, made.Codes, 7)
		assert.EqualValues(t, 9, made.Revision)
	})

	s.Run("erasing leaves a bare tombstone that holds the codes", func(t *testing.T, f *linktest.Fixture) {
		var announced [][]link.ID
		f.Links = f.Open(s.DB, store.Options{OnChange: func(_ context.Context, keys []link.ID) { announced = append(announced, keys) }})
		made := f.MustUpdate(f.MustCreate(full(f)).ID, link.Edit{Alias: link.Set("gone")})
		require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{made.ID: {People: 1, Round: 1}}))
		require.NoError(t, f.Delete(f.Ctx, f.Caller, made.ID, nil))
		f.MustErase(made.ID)
		require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{made.ID: {People: 2, Round: 2}}))
		f.Relay()

		assert.ElementsMatch(t, []string{"_id", "workspace", "codes", "deleted", "erase", "revision", "updatedAt", "changedAt", "clicked"},
			slices.Collect(maps.Keys(f.Raw(made.ID))))
		for _, code := range made.Codes {
			assert.Equal(t, link.Deleted, f.Status(link.Key("", code)))
			_, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: &code}, "")
			linktest.Refused(t, err, "ALIAS_TAKEN alias")
		}
		_, err := f.Update(f.Ctx, f.Caller, made.ID, link.Edit{Settings: link.Settings{URL: linktest.Page}})
		linktest.Refused(t, err, "NOT_FOUND id")
		linktest.Refused(t, f.Delete(f.Ctx, f.Caller, made.ID, nil), "NOT_FOUND id")
		both := []link.ID{link.Key("", "gone"), made.ID}
		assert.Equal(t, [][]link.ID{{made.ID}, both, both, both}, announced)
	})
}
