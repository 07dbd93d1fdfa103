package backup

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/disk"
	"hopline/internal/platform/mongodb"
)

func noise(size int) []byte {
	data := make([]byte, size)
	rand.Read(data)
	return data
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestABackupShowsOneMoment(t *testing.T) {
	t.Parallel()
	db := installed(t, bson.M{"_id": "before"})
	// This comes first in the file, and is large enough to be written before "things" is read.
	_, err := db.Collection("early").InsertOne(t.Context(), bson.M{"noise": noise(1 << 20)})
	require.NoError(t, err)
	change := sync.OnceFunc(func() {
		_, err := db.Collection("things").DeleteMany(t.Context(), bson.M{})
		require.NoError(t, err)
		_, err = db.Collection("things").InsertOne(t.Context(), bson.M{"_id": "during"})
		require.NoError(t, err)
	})
	var file bytes.Buffer
	_, err = New(db, false, atNoon).dump(t.Context(), writerFunc(func(p []byte) (int, error) {
		if file.Len() > 0 {
			change()
		}
		return file.Write(p)
	}))
	require.NoError(t, err)

	var ids []string
	_, err = scan(&file, func(collection string, document bson.Raw) error {
		if collection == "things" {
			ids = append(ids, document.Lookup("_id").StringValue())
		}
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"before"}, ids)
	assert.Equal(t, []bson.D{{{Key: "_id", Value: "during"}}}, all(t, db, "things"))
}

func TestABackupIsPrivateRecordedAndReplacesNoFile(t *testing.T) {
	t.Parallel()
	db := installed(t)
	last, err := Last(t.Context(), db)
	require.NoError(t, err)
	assert.Zero(t, last)

	path := backUp(t, db)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	_, err = New(db, false, time.Now).Take(t.Context(), path)
	require.ErrorContains(t, err, "exists already")
	last, err = Last(t.Context(), db)
	require.NoError(t, err)
	assert.WithinDuration(t, noon, last, 0)
}

func TestAFailedBackupLeavesNoFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := New(testenv.Mongo(t), false, atNoon).Take(t.Context(), filepath.Join(dir, "backup"))
	require.ErrorContains(t, err, "no Hopline installation")
	assert.Empty(t, namesIn(t, dir))
}

func TestAFullDiskFailsTheBackup(t *testing.T) {
	t.Parallel()
	_, err := New(installed(t), false, atNoon).dump(t.Context(), writerFunc(func(p []byte) (int, error) {
		if string(p) == firstLine {
			return len(p), nil
		}
		return 0, io.ErrShortWrite
	}))
	assert.ErrorIs(t, err, io.ErrShortWrite)
}

func TestALostSnapshotNamesTheSetting(t *testing.T) {
	t.Parallel()
	assert.ErrorContains(t, explainWindow(mongo.CommandError{Code: 239}), windowSetting)
}

func TestOnlyAnIntactFileOpens(t *testing.T) {
	t.Parallel()
	path := backUp(t, installed(t, bson.M{"noise": noise(500)}))
	sound, err := os.ReadFile(path)
	require.NoError(t, err)
	read := func(file []byte) error {
		_, err := scan(bytes.NewReader(file), func(string, bson.Raw) error { return nil })
		return err
	}
	require.NoError(t, read(sound))
	for size := range sound {
		require.Error(t, read(sound[:size]), "cut to %d bytes", size)
	}
	flipped := slices.Clone(sound)
	flipped[len(flipped)/2] ^= 1
	require.ErrorIs(t, read(flipped), errDamaged)
	require.ErrorIs(t, read(slices.Concat(sound, sound)), errDamaged)
	require.ErrorContains(t, read([]byte("url,code\n")), "not made by")
	require.ErrorContains(t, read([]byte(signature+"2\n")), "upgrade")

	var wrongSum bytes.Buffer
	file, err := newWriter(&wrongSum)
	require.NoError(t, err)
	require.NoError(t, file.encode(kindHeader, header{}))
	file.sum.Reset()
	require.NoError(t, file.finish())
	require.ErrorContains(t, read(wrongSum.Bytes()), "checksum differs")

	for _, older := range [][]mongodb.Schema{nil, {{Name: things.Name}}} {
		_, err = Open(t.Context(), path, older)
		assert.ErrorContains(t, err, "newer Hopline")
	}
}

func TestAScheduledBackupWithoutRoomLeavesNoFile(t *testing.T) {
	t.Parallel()
	s := Schedule{Dir: t.TempDir(), Every: time.Hour, RoomIn: func(string) error { return disk.ErrLow }}
	_, err := New(installed(t), false, atNoon).takeIfDue(t.Context(), s)
	require.ErrorIs(t, err, disk.ErrLow)
	left, err := os.ReadDir(s.Dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestTheScheduleTakesOneInEachPeriodAndKeepsTheNewest(t *testing.T) {
	t.Parallel()
	clock := testenv.NewClock(noon)
	taker, s := New(installed(t), false, clock.Now), Schedule{Dir: t.TempDir(), Every: 24 * time.Hour, Keep: 2}
	for _, name := range []string{"hopline-mine.backup", "hopline-20300101T000000Z.backup.123.partial"} {
		require.NoError(t, os.WriteFile(filepath.Join(s.Dir, name), nil, 0o600))
	}
	for range 3 {
		for _, due := range []bool{true, false} {
			path, err := taker.takeIfDue(t.Context(), s)
			require.NoError(t, err)
			assert.Equal(t, due, path != "")
			clock.Advance(time.Hour)
		}
		clock.Advance(22 * time.Hour)
	}
	assert.Equal(t, []string{"hopline-20300507T120000Z.backup", "hopline-20300508T120000Z.backup", "hopline-mine.backup"}, namesIn(t, s.Dir))
}

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
