package service_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/screening"
	"hopline/internal/link/service"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

func TestHistory(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("is the same before, during and after the relay, in pages of any size", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, Title: "a"}}).ID
		assert.Len(t, f.AllVersions(id, 1), 1)
		for _, title := range []string{"b", "b", "c", "relay", "d", "e"} {
			f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: title}})
			if title == "relay" {
				f.Relay()
			}
		}
		for range 2 {
			for _, size := range []int{1, 2, 5, 6, 100} {
				var got []string
				for _, v := range f.AllVersions(id, size) {
					got = append(got, fmt.Sprint(v.Revision, v.Kinds, v.Fields, v.Link.Title, v.By.ID == f.Caller.ID))
				}
				assert.Equal(t, []string{
					"7 [UPDATED] [title]etrue", "6 [UPDATED] [title]dtrue", "5 [UPDATED] [title]relaytrue",
					"4 [UPDATED] [title]ctrue", "2 [UPDATED] [title]btrue", "1 [CREATED] []atrue",
				}, got)
			}
			f.Relay()
		}
	})

	s.Run("restores every setting but the password, and keeps no hash", func(t *testing.T, f *linktest.Fixture) {
		first := f.MustCreate(link.Input{
			Settings: link.Settings{
				URL:      linktest.Page,
				Title:    "first",
				Tags:     []string{"a"},
				Metadata: `{"a":1}`,
				Redirect: 301,
				Extras: link.Extras{
					Routes: routing.Routes{
						Variants: []routing.Variant{{ID: "a", URL: linktest.Page + "/a", Weight: 1}, {ID: "b", URL: linktest.Page + "/b", Weight: 2}},
					},
				},
			},
			Password: new("first secret"),
		})
		second := f.MustUpdate(first.ID, link.Edit{
			Settings: link.Settings{
				URL:                linktest.Page + "/2",
				ExternalID:         "x",
				Redirect:           302,
				StartsAt:           f.In(time.Hour),
				ExpiresAt:          f.In(2 * time.Hour),
				MaxClicks:          3,
				Disabled:           true,
				FallbackURL:        linktest.Page + "/f",
				FallbackWhenBroken: true,
				Extras: link.Extras{
					Routes: routing.Routes{
						Rules:        []routing.Rule{{Countries: []string{"GB"}, URL: linktest.Page + "/gb"}},
						DeepLinks:    routing.DeepLinks{IOS: linktest.Page + "/ios"},
						UTM:          routing.UTM{Source: "sms"},
						ForwardQuery: true,
					},
					Card: link.Card{Title: "card"},
				},
			},
			Blanks:   link.Null("title", "tags", "metadata", "variants"),
			Alias:    link.Set("restored"),
			Password: link.Set("second secret"),
		})
		f.Relay()
		versions := f.AllVersions(first.ID, 10)
		assert.Equal(t, []string{
			"url", "alias", "title", "tags", "externalId", "metadata", "redirectType", "startsAt", "expiresAt", "maxClicks", "disabled",
			"fallbackUrl", "fallbackWhenBroken", "rules", "variants", "deepLinks", "utm", "forwardQuery", "card", "password",
		}, versions[0].Fields)
		assert.True(t, versions[1].Link.Protected())
		stored, err := mongodb.FindAll[bson.Raw](f.Ctx, f.Site.DB.Collection("link_history"), bson.M{"link": first.ID})
		require.NoError(t, err)
		require.Len(t, stored, 1)
		assert.NotContains(t, string(stored[0]), first.PasswordHash)

		restored, err := f.Restore(f.Ctx, f.Caller, first.ID, 1, service.RestoreOptions{LiftRestrictions: true})
		require.NoError(t, err)
		want := *first
		want.Extras = link.Extras{Routes: first.Routes, PasswordHash: second.PasswordHash}
		want.Revision, want.Codes, want.ScreenedAt = 3, []string{first.Code, "restored"}, restored.ScreenedAt
		assert.Equal(t, &want, restored)

		undone, err := f.Restore(f.Ctx, f.Caller, first.ID, 2, service.RestoreOptions{})
		require.NoError(t, err)
		second.Revision, second.ScreenedAt = 4, undone.ScreenedAt
		assert.Equal(t, second, undone)
	})

	s.Run("restores only what an edit could set", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID
		f.MustUpdate(id, link.Edit{Settings: link.Settings{URL: linktest.Page + "/2"}})
		_, err := f.Block(f.Ctx, screening.Selection{ID: id}, link.Block{Source: link.SourceAdmin})
		require.NoError(t, err)
		_, err = f.Restore(f.Ctx, f.Caller, id, 1, service.RestoreOptions{})
		linktest.Refused(t, err, "URL_BLOCKED url")
		for _, revision := range []int64{0, 4} {
			_, err = f.Restore(f.Ctx, f.Caller, id, revision, service.RestoreOptions{})
			linktest.Refused(t, err, "NOT_FOUND revision")
		}
	})

	s.Run("refuses strangers and bad pages", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID
		_, err := f.History(f.Ctx, linktest.NewCaller(), id, paging.Request{First: 1})
		linktest.Refused(t, err, "NOT_FOUND id")
		_, err = f.Restore(f.Ctx, linktest.NewCaller(), id, 1, service.RestoreOptions{})
		linktest.Refused(t, err, "NOT_FOUND id")
		_, err = f.History(f.Ctx, f.With(auth.ChangeLinks), id, paging.Request{First: 1})
		linktest.Refused(t, err, "FORBIDDEN")
		_, err = f.Restore(f.Ctx, f.With(auth.ReadLinks), id, 1, service.RestoreOptions{})
		linktest.Refused(t, err, "FORBIDDEN")
		_, err = f.History(f.Ctx, f.Caller, id, paging.Request{First: 101})
		linktest.Refused(t, err, "BAD_REQUEST first")
		_, err = f.History(f.Ctx, f.Caller, id, paging.Request{First: 1, After: "nonsense"})
		linktest.Refused(t, err, "BAD_REQUEST after")
	})

	s.Run("is erased with its link", func(t *testing.T, f *linktest.Fixture) {
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID
		kept := func() int64 {
			f.Relay()
			n, err := f.Site.DB.Collection("link_history").CountDocuments(f.Ctx, bson.M{"link": id})
			require.NoError(t, err)
			return n
		}
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "private"}})
		assert.EqualValues(t, 1, kept())
		require.NoError(t, f.Delete(f.Ctx, f.Caller, id, nil))
		assert.EqualValues(t, 2, kept())
		f.MustErase(id)
		assert.Zero(t, kept())
	})
}
