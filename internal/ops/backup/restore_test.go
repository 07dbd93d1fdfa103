package backup

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/mongodb"
)

func TestARestoreHasEveryDocumentAndIndex(t *testing.T) {
	t.Parallel()
	from := installed(t, bson.M{"noise": noise(batchBytes)}, bson.M{"name": "é", "at": noon, "n": int64(1)}, bson.M{"_id": 3})
	to := restored(t, backUp(t, from), things)

	assert.True(t, assert.ObjectsAreEqual(all(t, from, "things"), all(t, to, "things")), "the documents differ")
	assert.Equal(t, all(t, from, "secrets"), all(t, to, "secrets"))
	indexes, err := to.Collection("things").Indexes().ListSpecifications(t.Context())
	require.NoError(t, err)
	assert.Len(t, indexes, 2)
	assert.NoError(t, CheckComplete(t.Context(), to))
}

func TestAnOlderBackupIsMigrated(t *testing.T) {
	t.Parallel()
	later := things
	later.Steps = append(slices.Clone(things.Steps), mongodb.Step{Run: func(ctx context.Context, db *mongo.Database) error {
		_, err := db.Collection("things").UpdateMany(ctx, bson.M{}, bson.M{"$set": bson.M{"name": "migrated"}})
		return err
	}})
	to := testenv.Mongo(t)
	require.NoError(t, mongodb.Migrate(t.Context(), to, later))

	require.NoError(t, open(t, backUp(t, installed(t, bson.M{"_id": "a"})), later).Restore(t.Context(), to, noCache, atNoon))
	assert.Equal(t, []bson.D{{{Key: "_id", Value: "a"}, {Key: "name", Value: "migrated"}}}, all(t, to, "things"))
}

func TestARestoreLeavesAnInstallationInUseAlone(t *testing.T) {
	t.Parallel()
	to := installed(t, bson.M{"_id": "mine"})
	err := open(t, backUp(t, installed(t, bson.M{"_id": "theirs"})), things).Restore(t.Context(), to, func(context.Context) error {
		return errors.New("Redis was touched")
	}, atNoon)
	require.ErrorContains(t, err, "not empty")
	assert.Equal(t, []bson.D{{{Key: "_id", Value: "mine"}}}, all(t, to, "things"))
	assert.NoError(t, CheckComplete(t.Context(), to))
}

func TestAnInterruptedRestoreIsUnusableUntilItIsRepeated(t *testing.T) {
	t.Parallel()
	from, to := installed(t, bson.M{"_id": "a"}), testenv.Mongo(t)
	file := open(t, backUp(t, from), things)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	require.ErrorIs(t, file.Restore(ctx, to, func(context.Context) error {
		if len(all(t, to, "things")) > 0 {
			interrupt()
		}
		return nil
	}, atNoon), context.Canceled)
	require.ErrorIs(t, CheckComplete(t.Context(), to), ErrUnfinished)
	_, err := New(to, false, atNoon).Take(t.Context(), filepath.Join(t.TempDir(), "backup"))
	require.ErrorIs(t, err, ErrUnfinished)

	require.NoError(t, file.Restore(t.Context(), to, noCache, atNoon))
	require.NoError(t, CheckComplete(t.Context(), to))
	assert.Equal(t, all(t, from, "things"), all(t, to, "things"))
}

func TestNoCompactCodeIsIssuedAgainHoweverOftenABackupIsRestored(t *testing.T) {
	t.Parallel()
	db := installed(t)
	file, issued := open(t, backUp(t, db), things), map[string]bool{}
	issue := func() {
		codes, err := shortcode.NewGenerator(db, nil, 0).Generate(t.Context(), shortcode.Compact, 1500)
		require.NoError(t, err)
		for _, code := range codes {
			require.False(t, issued[code], code)
			issued[code] = true
		}
	}
	issue()
	clock := testenv.NewClock(noon)
	for range 2 {
		db = testenv.Mongo(t)
		require.NoError(t, file.Restore(t.Context(), db, noCache, clock.Now))
		issue()
		clock.Advance(time.Minute)
	}
}
