package mongodb_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestASnapshotAndItsInnerOnesSeeNoLaterWrite(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	insert := func() {
		_, err := db.Collection("things").InsertOne(t.Context(), bson.M{})
		require.NoError(t, err)
	}
	sees := func(want int) func(context.Context) error {
		return func(ctx context.Context) error {
			found, err := mongodb.FindAll[bson.M](ctx, db.Collection("things"), bson.M{})
			assert.Len(t, found, want)
			return err
		}
	}
	insert()
	require.NoError(t, mongodb.Snapshot(t.Context(), db, func(ctx context.Context) error {
		require.NoError(t, sees(1)(ctx))
		insert()
		require.NoError(t, sees(1)(ctx))
		return mongodb.Snapshot(ctx, db, sees(1))
	}))
	require.NoError(t, mongodb.Snapshot(t.Context(), db, sees(2)))
}
