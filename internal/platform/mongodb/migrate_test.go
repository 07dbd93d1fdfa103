package mongodb_test

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func counted(runs *atomic.Int32) mongodb.Step {
	return mongodb.Step{Run: func(context.Context, *mongo.Database) error {
		runs.Add(1)
		return nil
	}}
}

func schemaOf(steps ...mongodb.Step) mongodb.Schema {
	return mongodb.Schema{Name: "things", Steps: steps}
}

func TestProcessesThatStartTogetherRunEachStepOnce(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	var first, second atomic.Int32
	var starting sync.WaitGroup
	for range 8 {
		starting.Go(func() {
			assert.NoError(t, mongodb.Migrate(t.Context(), db, schemaOf(counted(&first), counted(&second))))
			assert.EqualValues(t, 1, second.Load(), "no process goes on before the last step has run")
		})
	}
	starting.Wait()
	assert.EqualValues(t, 1, first.Load())
}

func TestAFailedMigrationResumesAtTheStepThatFailed(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	var first, second atomic.Int32
	failing := mongodb.Step{Run: func(context.Context, *mongo.Database) error { return io.ErrUnexpectedEOF }}

	err := mongodb.Migrate(t.Context(), db, schemaOf(counted(&first), failing))
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.ErrorContains(t, err, "things to version 2")

	require.NoError(t, mongodb.Migrate(t.Context(), db, schemaOf(counted(&first), counted(&second))))
	assert.EqualValues(t, 1, first.Load())
	assert.EqualValues(t, 1, second.Load())
}

func TestAnOlderReleaseRefusesANewerDatabase(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	var runs atomic.Int32
	require.NoError(t, mongodb.Migrate(t.Context(), db, schemaOf(counted(&runs), counted(&runs))))

	other := mongodb.Schema{Name: "others", Steps: []mongodb.Step{counted(&runs)}}
	assert.ErrorIs(t, mongodb.Migrate(t.Context(), db, other, schemaOf(counted(&runs))), mongodb.ErrNewerSchema)
	assert.EqualValues(t, 2, runs.Load(), "it changes nothing")
}

func TestCreateMakesCollectionsAndIndexesAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	step := mongodb.Create(
		mongodb.Collection{Name: "plain"},
		mongodb.Collection{Name: "listed", Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("owner", "-at")}}},
	)
	require.NoError(t, step.Run(t.Context(), db))
	require.NoError(t, step.Run(t.Context(), db))

	names, err := db.ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"plain", "listed"}, names)
	indexes, err := db.Collection("listed").Indexes().ListSpecifications(t.Context())
	require.NoError(t, err)
	require.Len(t, indexes, 2)
	assert.Equal(t, "owner_1_at_-1", indexes[1].Name)
}
