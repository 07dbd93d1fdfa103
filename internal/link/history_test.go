package link

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link/routing"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

func TestHistory(t *testing.T) {
	s := newSite(t)

	s.run("is the same before, during and after the relay, in pages of any size", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page, Title: "a"}}).ID
		assert.Len(t, f.allVersions(id, 1), 1)
		for _, title := range []string{"b", "b", "c", "relay", "d", "e"} {
			f.update(id, Edit{Settings: Settings{Title: title}})
			if title == "relay" {
				f.relay()
			}
		}
		for range 2 {
			for _, size := range []int{1, 2, 5, 6, 100} {
				var got []string
				for _, v := range f.allVersions(id, size) {
					got = append(got, fmt.Sprint(v.Revision, v.Kinds, v.Fields, v.Link.Title, v.By.ID == f.caller.ID))
				}
				assert.Equal(t, []string{
					"7 [UPDATED] [title]etrue", "6 [UPDATED] [title]dtrue", "5 [UPDATED] [title]relaytrue",
					"4 [UPDATED] [title]ctrue", "2 [UPDATED] [title]btrue", "1 [CREATED] []atrue",
				}, got)
			}
			f.relay()
		}
	})

	s.run("restores every setting but the password, and keeps no hash", func(t *testing.T, f *fixture) {
		first := f.create(Input{
			Settings: Settings{
				URL:      page,
				Title:    "first",
				Tags:     []string{"a"},
				Metadata: `{"a":1}`,
				Redirect: 301,
				Campaign: Campaign{
					Plan: routing.Plan{
						Variants: []routing.Variant{{ID: "a", URL: page + "/a", Weight: 1}, {ID: "b", URL: page + "/b", Weight: 2}},
					},
				},
			},
			Password: new("first secret"),
		})
		second := f.update(first.ID, Edit{
			Settings: Settings{
				URL:                page + "/2",
				ExternalID:         "x",
				Redirect:           302,
				StartsAt:           f.in(time.Hour),
				ExpiresAt:          f.in(2 * time.Hour),
				MaxClicks:          3,
				Disabled:           true,
				FallbackURL:        page + "/f",
				FallbackWhenBroken: true,
				Campaign: Campaign{
					Plan: routing.Plan{
						Rules:        []routing.Rule{{Countries: []string{"GB"}, URL: page + "/gb"}},
						DeepLinks:    routing.DeepLinks{IOS: page + "/ios"},
						UTM:          routing.UTM{Source: "sms"},
						ForwardQuery: true,
					},
					Card: Card{Title: "card"},
				},
			},
			Blanks:   Null("title", "tags", "metadata", "variants"),
			Alias:    Set("restored"),
			Password: Set("second secret"),
		})
		f.relay()
		versions := f.allVersions(first.ID, 10)
		assert.Equal(t, []string{
			"url", "alias", "title", "tags", "externalId", "metadata", "redirectType", "startsAt", "expiresAt", "maxClicks", "disabled",
			"fallbackUrl", "fallbackWhenBroken", "rules", "variants", "deepLinks", "utm", "forwardQuery", "card", "password",
		}, versions[0].Fields)
		assert.True(t, versions[1].Link.Protected())
		stored, err := mongodb.FindAll[bson.Raw](f.ctx, f.history, bson.M{"link": first.ID})
		require.NoError(t, err)
		require.Len(t, stored, 1)
		assert.NotContains(t, string(stored[0]), first.Campaign.PasswordHash)

		restored, err := f.Restore(f.ctx, f.caller, first.ID, 1, RestoreOptions{LiftRestrictions: true})
		require.NoError(t, err)
		want := *first
		want.Campaign = Campaign{Plan: first.Plan, PasswordHash: second.Campaign.PasswordHash}
		want.Revision, want.Codes, want.Mark = 3, []string{first.Code, "restored"}, restored.Mark
		assert.Equal(t, &want, restored)

		undone, err := f.Restore(f.ctx, f.caller, first.ID, 2, RestoreOptions{})
		require.NoError(t, err)
		second.Revision, second.Mark = 4, undone.Mark
		assert.Equal(t, second, undone)
	})

	s.run("restores only what an edit could set", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page}}).ID
		f.update(id, Edit{Settings: Settings{URL: page + "/2"}})
		_, err := f.Block(f.ctx, Selection{ID: id}, Block{Source: SourceAdmin})
		require.NoError(t, err)
		_, err = f.Restore(f.ctx, f.caller, id, 1, RestoreOptions{})
		refused(t, err, "URL_BLOCKED url")
		for _, revision := range []int64{0, 4} {
			_, err = f.Restore(f.ctx, f.caller, id, revision, RestoreOptions{})
			refused(t, err, "NOT_FOUND revision")
		}
	})

	s.run("refuses strangers and bad pages", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page}}).ID
		_, err := f.History(f.ctx, newCaller(), id, paging.Request{First: 1})
		refused(t, err, "NOT_FOUND id")
		_, err = f.Restore(f.ctx, newCaller(), id, 1, RestoreOptions{})
		refused(t, err, "NOT_FOUND id")
		_, err = f.History(f.ctx, f.with(auth.ChangeLinks), id, paging.Request{First: 1})
		refused(t, err, "FORBIDDEN")
		_, err = f.Restore(f.ctx, f.with(auth.ReadLinks), id, 1, RestoreOptions{})
		refused(t, err, "FORBIDDEN")
		_, err = f.History(f.ctx, f.caller, id, paging.Request{First: 101})
		refused(t, err, "BAD_REQUEST first")
		_, err = f.History(f.ctx, f.caller, id, paging.Request{First: 1, After: "nonsense"})
		refused(t, err, "BAD_REQUEST after")
	})

	s.run("is erased with its link", func(t *testing.T, f *fixture) {
		id := f.create(Input{Settings: Settings{URL: page}}).ID
		kept := func() int64 {
			f.relay()
			n, err := f.history.CountDocuments(f.ctx, bson.M{"link": id})
			require.NoError(t, err)
			return n
		}
		f.update(id, Edit{Settings: Settings{Title: "private"}})
		assert.EqualValues(t, 1, kept())
		require.NoError(t, f.Delete(f.ctx, f.caller, id))
		assert.EqualValues(t, 2, kept())
		f.erase(id)
		assert.Zero(t, kept())
	})
}
