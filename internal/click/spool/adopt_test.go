package spool

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func adopt(t *testing.T, s *Spool) int {
	t.Helper()
	adopted, err := s.Adopt()
	require.NoError(t, err)
	return adopted
}

func TestOnlyAStoppedProcessIsAdopted(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	first := openSpool(t, root, Options{})
	appendAll(t, first, "sealed")
	require.NoError(t, first.Seal())
	appendAll(t, first, "open")

	second := openSpool(t, root, Options{MaxBytes: 1})
	assert.Zero(t, adopt(t, second))
	require.NoError(t, first.Close())
	assert.Equal(t, 2, adopt(t, second))
	assert.Equal(t, first.Batches(), second.Batches())
	assert.Equal(t, first.Size(), second.Size())
	assert.Equal(t, []string{"sealed", "open"}, readAll(t, second))
	assert.NoDirExists(t, first.folder.path)
}

func TestAnAdoptionCutShortIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	first := openSpool(t, root, Options{BatchBytes: 1})
	appendAll(t, first, "moved", "left")
	require.NoError(t, first.Close())

	crashed := &folder{path: filepath.Join(root, folderPrefix+"crashed")}
	moved := first.Batches()[0]
	require.NoError(t, os.Mkdir(crashed.path, 0o700))
	require.NoError(t, os.Rename(first.folder.file(moved), crashed.file(moved)))
	require.NoError(t, os.WriteFile(crashed.file(BatchID{1}), nil, 0o600))

	next := openSpool(t, root, Options{})
	assert.Equal(t, first.Batches(), next.Batches())
	assert.Equal(t, []string{"moved", "left"}, readAll(t, next))
	assert.NoDirExists(t, crashed.path)
}

func TestAdoptionLeavesOtherFilesAlone(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	stray := filepath.Join(root, folderPrefix+"old", "notes.batch")
	require.NoError(t, os.Mkdir(filepath.Dir(stray), 0o700))
	require.NoError(t, os.WriteFile(stray, []byte("mine"), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(root, "lost+found"), 0o700))

	assert.Zero(t, adopt(t, openSpool(t, root, Options{})))
	assert.FileExists(t, stray)
	assert.DirExists(t, filepath.Join(root, "lost+found"))
}

func TestSpoolsThatOpenAdoptAndCloseAtOnceLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	const workers, rounds = 6, 5
	root := t.TempDir()
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for round := range rounds {
				s, err := Open(root, Options{})
				if !assert.NoError(t, err) {
					return
				}
				assert.NoError(t, s.Append([]byte(strconv.Itoa(worker*rounds+round))))
				_, err = s.Adopt()
				assert.NoError(t, err)
				assert.NoError(t, s.Close())
			}
		})
	}
	group.Wait()

	var want []string
	for i := range workers * rounds {
		want = append(want, strconv.Itoa(i))
	}
	assert.ElementsMatch(t, want, readAll(t, openSpool(t, root, Options{})))
}
