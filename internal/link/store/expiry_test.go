package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/link/totals"
	"hopline/internal/link/visit"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// changes reads every change, in pages of that size.
func allChanges(f *linktest.Fixture, limit int) (all []visit.Change) {
	var last visit.Change
	for {
		got, err := f.Changes(f.Ctx, last.At, last.ID, limit)
		require.NoError(f.T, err)
		if all = append(all, got.Changes...); !got.More {
			return all
		}
		last = all[len(all)-1]
		require.False(f.T, got.Now.Before(last.At))
	}
}

func TestChangesNameEveryKeyOfWhatChangedAfterCreation(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	links := f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, MaxClicks: 1}}}, 4)...)
	require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{links[3].ID: {People: 1, Round: 1}}))
	assert.Empty(t, allChanges(f, 10))

	f.MustUpdate(links[0].ID, link.Edit{Alias: link.Set("second")})
	require.NoError(t, f.Delete(f.Ctx, f.Caller, links[0].ID, nil))
	f.MustUpdate(links[1].ID, link.Edit{Settings: link.Settings{Disabled: true}})
	_, _, err := f.Visit(links[2].ID)
	require.NoError(t, err)

	got := allChanges(f, 1)
	for i := range got {
		got[i].At = time.Time{}
	}
	assert.ElementsMatch(t, []visit.Change{
		{ID: links[0].ID, Keys: []link.ID{link.Key("", "second"), links[0].ID}, Revision: 3},
		{ID: links[1].ID, Keys: []link.ID{links[1].ID}, Revision: 2},
		{ID: links[2].ID, Keys: []link.ID{links[2].ID}, Revision: 2},
	}, got)
}

func TestTheExpirySweepMarksLinksAndAfterTheGraceDeletesThem(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	sweep := func(grace time.Duration) { require.NoError(t, f.ExpiryJob(grace).Run(f.Ctx, nil)) }
	expiring := f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, ExpiresAt: f.In(time.Hour)}}}, store.SweepPage+2)...)
	starting := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, StartsAt: f.In(time.Hour), ExpiresAt: f.In(100 * time.Hour)}})
	sweep(time.Hour)
	assert.Empty(t, allChanges(f, 100))

	f.Clock.Advance(time.Hour)
	sweep(time.Hour)
	sweep(time.Hour)
	assert.Len(t, allChanges(f, 100), len(expiring)+1)
	assert.EqualValues(t, link.Expired, f.Raw(expiring[0].ID)["state"])
	assert.EqualValues(t, link.Active, f.Raw(starting.ID)["state"])
	starting.Revision++
	assert.Equal(t, starting, f.MustGet(starting.ID))

	f.MustUpdate(expiring[0].ID, link.Edit{Blanks: link.Null("expiresAt")})
	f.Clock.Advance(time.Hour)
	sweep(0)
	assert.Equal(t, link.Expired, f.Status(expiring[1].ID))
	sweep(time.Hour)
	assert.Equal(t, link.Deleted, f.Status(expiring[1].ID))
	assert.Equal(t, 2, f.Total())
}
