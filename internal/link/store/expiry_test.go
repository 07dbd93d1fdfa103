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
	"hopline/internal/link/visit"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheExpirySweepMarksLinksAndAfterTheGraceDeletesThem(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	sweep := func(grace time.Duration) { require.NoError(t, f.ExpiryJob(grace).Run(f.Ctx, nil)) }
	expiring := f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, ExpiresAt: f.In(time.Hour)}}}, store.SweepPage+2)...)
	starting := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, StartsAt: f.In(time.Hour), ExpiresAt: f.In(100 * time.Hour)}})
	sweep(time.Hour)
	assert.Empty(t, changedLinks(f))

	f.Clock.Advance(time.Hour)
	sweep(time.Hour)
	sweep(time.Hour)
	assert.Len(t, changedLinks(f), len(expiring)+1)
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

// changedLinks returns the changes that caches would hear of.
func changedLinks(f *linktest.Fixture) []visit.Change {
	page, err := f.Changes(f.Ctx, time.Time{}, "", link.MaxCount)
	require.NoError(f.T, err)
	require.False(f.T, page.More)
	return page.Changes
}
