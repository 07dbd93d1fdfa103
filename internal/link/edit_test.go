package link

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
)

func TestEdit(t *testing.T) {
	s := newSite(t)
	full := func(f *fixture) Input {
		return Input{
			Settings: Settings{
				URL:        page,
				Title:      "t",
				Tags:       []string{"a"},
				ExternalID: "x",
				Metadata:   JSON("{}"),
				StartsAt:   f.in(time.Hour),
				ExpiresAt:  f.in(2 * time.Hour),
				MaxClicks:  1,
			},
		}
	}

	s.run("null clears a field", func(t *testing.T, f *fixture) {
		link := f.create(full(f))
		f.clock.Advance(time.Second)
		edited := f.update(link.ID, Edit{Blanks: Null("title", "tags", "externalId", "metadata", "startsAt", "expiresAt", "maxClicks")})
		want := &Link{
			ID: link.ID, Workspace: link.Workspace, Settings: Settings{URL: page, Redirect: 302, Tags: []string{}}, Revision: 2,
			Code: link.Code, Codes: link.Codes, Domain: link.Domain, ShortURL: link.ShortURL,
			CreatedAt: link.CreatedAt, UpdatedAt: f.in(0),
		}
		want.Mark = link.Mark
		assert.Equal(t, want, edited)
		assert.Equal(t, want, f.get(link.ID))
	})

	s.run("a link that is expired or listed can still be edited", func(t *testing.T, f *fixture) {
		link := f.create(full(f))
		_, err := f.Update(f.ctx, f.caller, link.ID, Edit{Settings: Settings{StartsAt: f.in(3 * time.Hour)}})
		refused(t, err, "INVALID startsAt")
		f.clock.Advance(3 * time.Hour)
		_, err = f.links.UpdateByID(f.ctx, link.ID, bson.M{"$set": bson.M{"url": "https://listed.example/"}})
		require.NoError(t, err)
		f.update(link.ID, Edit{Settings: Settings{URL: "https://listed.example/", Title: "new", Disabled: true, ExpiresAt: link.ExpiresAt}})
		assert.Equal(t, Disabled, f.status(link.ID))
	})

	s.run("earlier codes keep working and stay the link's", func(t *testing.T, f *fixture) {
		link, other := f.create(Input{Settings: Settings{URL: page}, Alias: new("one")}), f.create(Input{Settings: Settings{URL: page}, Alias: new("other")})
		for _, alias := range []string{"two", "three", "one", "two", "two"} {
			link = f.update(link.ID, Edit{Alias: Set(alias)})
		}
		assert.Equal(t, []string{"two", "one", "three"}, link.Codes)
		assert.Equal(t, Key("", "one"), link.ID)
		for _, code := range link.Codes {
			targets, err := f.Targets(f.ctx, []ID{Key("", code)})
			require.NoError(t, err)
			assert.Equal(t, map[ID]Target{Key("", code): link.Target()}, targets)
			found, err := f.GetByCode(f.ctx, f.caller, "", code)
			require.NoError(t, err)
			assert.Equal(t, link, found)
			_, err = f.Update(f.ctx, f.caller, other.ID, Edit{Alias: Set(code)})
			refused(t, err, "ALIAS_TAKEN alias")
		}
		_, err := f.Get(f.ctx, f.caller, Key("", "two"))
		refused(t, err, "NOT_FOUND id")
	})

	s.run("the code of an unfinished edit leads nowhere until a retry", func(t *testing.T, f *fixture) {
		link, key := f.create(Input{Settings: Settings{URL: page}}), Key("", "halfway")
		_, err := f.links.InsertOne(f.ctx, bson.M{"_id": key, "link": link.ID})
		require.NoError(t, err)
		targets, err := f.Targets(f.ctx, []ID{key})
		require.NoError(t, err)
		assert.Empty(t, targets)
		_, err = f.GetByCode(f.ctx, f.caller, "", "halfway")
		refused(t, err, "NOT_FOUND code")
		f.update(link.ID, Edit{Alias: Set("halfway")})
		assert.Equal(t, Active, f.status(key))
	})

	s.run("simultaneous edits all take effect", func(t *testing.T, f *fixture) {
		link := f.create(Input{Settings: Settings{URL: page}})
		edits := []Edit{{Settings: Settings{Title: "t"}}, {Settings: Settings{Disabled: true}}}
		for i := range 6 {
			edits = append(edits, Edit{Alias: Set(fmt.Sprint("racer", i))})
		}
		simultaneously(len(edits), func(i int) {
			_, err := f.Update(f.ctx, f.caller, link.ID, edits[i])
			assert.NoError(t, err)
		})
		link = f.get(link.ID)
		assert.Equal(t, "t", link.Title)
		assert.True(t, link.Disabled)
		assert.Len(t, link.Codes, 7)
		assert.EqualValues(t, 9, link.Revision)
	})

	s.run("erasing leaves a bare tombstone that holds the codes", func(t *testing.T, f *fixture) {
		var announced [][]ID
		f.Links = f.open(s.db, Options{OnChange: func(_ context.Context, keys []ID) { announced = append(announced, keys) }})
		link := f.update(f.create(full(f)).ID, Edit{Alias: Set("gone")})
		require.NoError(t, f.CopyClicks(f.ctx, map[ID]Clicks{link.ID: {People: 1, Round: 1}}))
		require.NoError(t, f.Delete(f.ctx, f.caller, link.ID))
		f.erase(link.ID)
		require.NoError(t, f.CopyClicks(f.ctx, map[ID]Clicks{link.ID: {People: 2, Round: 2}}))
		f.relay()

		assert.ElementsMatch(t, []string{"_id", "workspace", "codes", "deleted", "erase", "revision", "updatedAt", "changedAt", "clicked"},
			slices.Collect(maps.Keys(f.raw(link.ID))))
		for _, code := range link.Codes {
			assert.Equal(t, Deleted, f.status(Key("", code)))
			_, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}, Alias: &code}, "")
			refused(t, err, "ALIAS_TAKEN alias")
		}
		_, err := f.Update(f.ctx, f.caller, link.ID, Edit{Settings: Settings{URL: page}})
		refused(t, err, "NOT_FOUND id")
		refused(t, f.Delete(f.ctx, f.caller, link.ID), "NOT_FOUND id")
		both := []ID{Key("", "gone"), link.ID}
		assert.Equal(t, [][]ID{{link.ID}, both, both, both}, announced)

		waiting, err := f.AwaitingErasure(f.ctx, 10)
		require.NoError(t, err)
		assert.Equal(t, []Tombstone{{link.ID, link.Workspace}}, waiting)
		require.NoError(t, f.MarkErased(f.ctx, []ID{link.ID}))
		waiting, err = f.AwaitingErasure(f.ctx, 10)
		require.NoError(t, err)
		assert.Empty(t, waiting)
	})
}

func TestTheFirstStatusThatHoldsWins(t *testing.T) {
	t.Parallel()
	now := time.Now()
	target := Target{StartsAt: now}
	assert.Equal(t, Active, target.Status(now))
	for _, step := range []struct {
		want Status
		add  func()
	}{
		{Scheduled, func() { target.StartsAt = now.Add(time.Second) }},
		{UsedUp, func() { target.UsedUp = true }},
		{Expired, func() { target.ExpiresAt = now }},
		{Disabled, func() { target.Disabled = true }},
		{Blocked, func() { target.Blocked = true }},
		{Deleted, func() { target.Deleted = true }},
	} {
		step.add()
		assert.Equal(t, step.want, target.Status(now))
	}
}
