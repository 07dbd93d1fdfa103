package spool

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func openSpool(t *testing.T, root string, options Options) *Spool {
	t.Helper()
	options.Logger = testenv.Logger(t)
	s, err := Open(root, options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func appendAll(t *testing.T, s *Spool, records ...string) {
	t.Helper()
	for _, record := range records {
		require.NoError(t, s.Append([]byte(record)))
	}
}

// readAll returns the records of every listed batch, none of which may be damaged.
func readAll(t *testing.T, s *Spool) []string {
	t.Helper()
	var all []string
	for _, id := range s.Batches() {
		records, damaged, err := s.Read(id)
		require.NoError(t, err)
		require.Zero(t, damaged)
		for _, record := range records {
			all = append(all, string(record))
		}
	}
	return all
}

func TestSealedRecordsComeBackInOrderUntilRemoved(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	s := openSpool(t, root, Options{})
	require.NoError(t, s.Seal())
	appendAll(t, s, "a", "b")
	assert.Empty(t, s.Batches())
	require.NoError(t, s.Seal())
	appendAll(t, s, "c")
	require.NoError(t, s.Seal())
	assert.Equal(t, []string{"a", "b", "c"}, readAll(t, s))
	assert.EqualValues(t, 3*(headerBytes+1), s.Size())

	require.Len(t, s.Batches(), 2)
	for _, id := range s.Batches() {
		require.NoError(t, s.Remove(id))
		require.NoError(t, s.Remove(id))
		_, _, err := s.Read(id)
		require.ErrorIs(t, err, fs.ErrNotExist)
	}
	assert.Zero(t, s.Size())

	require.NoError(t, s.Close())
	assert.ErrorIs(t, s.Append([]byte("late")), ErrClosed)
	left, err := os.ReadDir(root)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAFullFileSealsItself(t *testing.T) {
	t.Parallel()
	s := openSpool(t, t.TempDir(), Options{BatchBytes: 2 * (headerBytes + 1)})
	appendAll(t, s, "a", "b", "c")
	testenv.Eventually(t, "the batch is listed", func() bool { return len(s.Batches()) == 1 })
	assert.Equal(t, []string{"a", "b"}, readAll(t, s))
}

func TestTheOpenFileIsFlushedUnasked(t *testing.T) {
	t.Parallel()
	s := openSpool(t, t.TempDir(), Options{})
	appendAll(t, s, "a")
	testenv.Eventually(t, "the file is synced", func() bool {
		s.flushing.Lock()
		defer s.flushing.Unlock()
		return s.open.dirSynced && !s.open.dirty.Load()
	})
}

func TestAppendGoesOnWhileTheDiskIsBusy(t *testing.T) {
	t.Parallel()
	s := openSpool(t, t.TempDir(), Options{BatchBytes: 1})
	s.flushing.Lock()
	appendAll(t, s, "a", "b")
	assert.Empty(t, s.Batches(), "a batch is listed only once it is durable")
	s.flushing.Unlock()
	require.NoError(t, s.Seal())
	assert.Equal(t, []string{"a", "b"}, readAll(t, s))
}

func TestAFullSpoolRefusesUntilABatchLeaves(t *testing.T) {
	t.Parallel()
	s := openSpool(t, t.TempDir(), Options{MaxBytes: 2 * (headerBytes + 1)})
	appendAll(t, s, "a", "b")
	require.ErrorIs(t, s.Append([]byte("c")), ErrFull)
	require.NoError(t, s.Seal())
	require.NoError(t, s.Remove(s.Batches()[0]))
	assert.NoError(t, s.Append([]byte("c")))
}

func TestConcurrentUseKeepsEachRecordOnce(t *testing.T) {
	t.Parallel()
	s := openSpool(t, t.TempDir(), Options{BatchBytes: 1000})
	var want []string
	var writers sync.WaitGroup
	for writer := range 8 {
		var records []string
		for i := range 100 {
			records = append(records, fmt.Sprint(writer, "-", i))
		}
		want = append(want, records...)
		writers.Go(func() {
			for i, record := range records {
				assert.NoError(t, s.Append([]byte(record)))
				if i%40 == 0 {
					assert.NoError(t, s.Seal())
				}
			}
		})
	}
	writers.Wait()
	require.NoError(t, s.Seal())
	assert.ElementsMatch(t, want, readAll(t, s))
}

func TestBatchIDsBeginWithTheTimeAndSurviveAsText(t *testing.T) {
	t.Parallel()
	ids := newIDSource()
	id := ids.next(time.Unix(1_800_000_000, 999_000_000))
	assert.EqualValues(t, 1_800_000_000, binary.BigEndian.Uint32(id[:]))
	assert.Equal(t, time.Unix(1_800_000_000, 0), id.Time())

	parsed, err := ParseBatchID(id.String())
	require.NoError(t, err)
	assert.Equal(t, id, parsed)
	for _, text := range []string{"", id.String()[2:], id.String() + "00", strings.Repeat("z", 24)} {
		_, err := ParseBatchID(text)
		assert.ErrorContains(t, err, "not a batch id")
	}
}
