package link

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// changes reads every change, in pages of that size.
func allChanges(f *fixture, limit int) (all []Change) {
	var last Change
	for {
		got, err := f.Changes(f.ctx, last.At, last.ID, limit)
		require.NoError(f.t, err)
		if all = append(all, got.Changes...); !got.More {
			return all
		}
		last = all[len(all)-1]
		require.False(f.t, got.Now.Before(last.At))
	}
}

func TestChangesNameEveryKeyOfWhatChangedAfterCreation(t *testing.T) {
	f := newSite(t).server(t)
	links := f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: page, MaxClicks: 1}}}, 4)...)
	require.NoError(t, f.CopyClicks(f.ctx, map[ID]Clicks{links[3].ID: {People: 1, Round: 1}}))
	assert.Empty(t, allChanges(f, 10))

	f.update(links[0].ID, Edit{Alias: Set("second")})
	require.NoError(t, f.Delete(f.ctx, f.caller, links[0].ID))
	f.update(links[1].ID, Edit{Settings: Settings{Disabled: true}})
	_, _, err := f.spend(links[2].ID)
	require.NoError(t, err)

	got := allChanges(f, 1)
	for i := range got {
		got[i].At = time.Time{}
	}
	assert.ElementsMatch(t, []Change{
		{ID: links[0].ID, Keys: []ID{Key("", "second"), links[0].ID}, Revision: 3},
		{ID: links[1].ID, Keys: []ID{links[1].ID}, Revision: 2},
		{ID: links[2].ID, Keys: []ID{links[2].ID}, Revision: 2},
	}, got)
}

func TestTheExpirySweepMarksLinksAndAfterTheGraceDeletesThem(t *testing.T) {
	f := newSite(t).server(t)
	sweep := func(grace time.Duration) { require.NoError(t, f.ExpiryJob(grace).Run(f.ctx, nil)) }
	expiring := f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: page, ExpiresAt: f.in(time.Hour)}}}, sweepPage+2)...)
	starting := f.create(Input{Settings: Settings{URL: page, StartsAt: f.in(time.Hour), ExpiresAt: f.in(100 * time.Hour)}})
	sweep(time.Hour)
	assert.Empty(t, allChanges(f, 100))

	f.clock.Advance(time.Hour)
	sweep(time.Hour)
	sweep(time.Hour)
	assert.Len(t, allChanges(f, 100), len(expiring)+1)
	assert.EqualValues(t, Expired, f.raw(expiring[0].ID)["state"])
	assert.EqualValues(t, Active, f.raw(starting.ID)["state"])
	starting.Revision++
	assert.Equal(t, starting, f.get(starting.ID))

	f.update(expiring[0].ID, Edit{Blanks: Null("expiresAt")})
	f.clock.Advance(time.Hour)
	sweep(0)
	assert.Equal(t, Expired, f.status(expiring[1].ID))
	sweep(time.Hour)
	assert.Equal(t, Deleted, f.status(expiring[1].ID))
	assert.Equal(t, 2, f.count())
}
