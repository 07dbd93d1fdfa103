package store_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/totals"
)

func TestALargeWorkspaceIsErasedNoFasterThanTheOtherJobsFollow(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	const links = 5100
	for some := range slices.Chunk(linktest.Pages(links), 500) {
		f.MustCreateAll(some...)
	}
	forgotten := 0
	step := func() bool {
		done, err := f.EraseWorkspace(f.Ctx, f.Caller.Workspace, func(_ context.Context, ids []link.ID) error {
			forgotten += len(ids)
			return nil
		})
		require.NoError(t, err)
		return done
	}
	count := func(filter bson.M) int {
		n, err := f.Collection.CountDocuments(f.Ctx, filter)
		require.NoError(t, err)
		return int(n)
	}

	for range 5 {
		require.False(t, step())
	}
	assert.Equal(t, 100, count(bson.M{"deleted": nil}), "it waits for the relay")
	f.Relay()
	require.False(t, step())
	assert.Zero(t, forgotten, "it waits for the erasure of clicks")

	for !step() {
		assert.Empty(t, f.Relay(), "nobody hears of it")
		waiting, err := f.AwaitingErasure(f.Ctx, links)
		require.NoError(t, err)
		var ids []link.ID
		for _, tombstone := range waiting {
			ids = append(ids, tombstone.ID)
		}
		require.NoError(t, f.MarkErased(f.Ctx, ids))
	}
	assert.Equal(t, links, forgotten)
	assert.Equal(t, links, count(bson.M{"deleted": true, "workspace": nil, "url": nil}))
}

func TestTheMostVisitedLinksComeFirstWithAllTheirCodes(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	made := f.MustCreateAll(linktest.Pages(5)...)
	busy := f.MustUpdate(made[0].ID, link.Edit{Alias: link.Optional[string]{Present: true, Value: new("second")}})
	require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{busy.ID: {People: 9}, made[1].ID: {People: 2}}))
	require.NoError(t, f.NoteOneClick(f.Ctx, []link.ID{made[4].ID}))

	shortURLs, err := f.MostVisited(f.Ctx, f.Caller.Workspace, 4)
	require.NoError(t, err)
	assert.Equal(t, []string{busy.ShortURL, made[0].ShortURL, made[1].ShortURL, made[4].ShortURL, made[3].ShortURL}, shortURLs)
}
