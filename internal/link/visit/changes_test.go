package visit_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/link/visit"
)

// allChanges reads every change, in pages of that size.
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
