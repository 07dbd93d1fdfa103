package moderation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

func TestErasingAWorkspaceLeavesItsTakedownAndTheBurstsAndCasesOfOthers(t *testing.T) {
	f, ctx := install(t), t.Context()
	gone, kept := f.owner("gone"), f.owner("kept")
	f.report(f.create(gone, "https://gone.example/")[0], f.create(kept, "https://kept.example/")[0])
	f.scored()
	f.takeDown(Subject{Workspace: gone.Workspace})

	done, err := f.EraseWorkspace(ctx, gone.Workspace)
	require.NoError(t, err)
	assert.True(t, done)
	for _, name := range []string{casesName, reportsName, burstsName, takedownsName} {
		left, err := f.cases.Database().Collection(name).CountDocuments(ctx, bson.M{})
		require.NoError(t, err)
		assert.EqualValues(t, 1, left, name)
	}
	assert.Equal(t, kept.Workspace, f.queue(Filter{})[0].Workspace)
}
