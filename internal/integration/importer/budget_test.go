package importer

import (
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/disk"
	"hopline/internal/platform/fault"
)

// countedDisk has room for so many more writes. The scheduler asks it while a run writes.
type countedDisk struct {
	Disk
	left atomic.Int64
}

func (d *countedDisk) Room(bool) error {
	if d.left.Load() <= 0 {
		return disk.ErrLow
	}
	return nil
}

func (d *countedDisk) Take(int) error {
	defer d.left.Add(-1)
	return d.Room(true)
}

// pacedDisk allows so many more steps of deleting.
type pacedDisk struct {
	Disk
	steps int
}

func (d *pacedDisk) MayDelete(int64) bool {
	d.steps--
	return d.steps >= 0
}

func (s *site) documents(collection string) int {
	n, err := s.db.Collection(collection).CountDocuments(s.t.Context(), bson.M{})
	require.NoError(s.t, err)
	return int(n)
}

// uploadAtOnce sends the file to so many new workspaces of the caller's account, and returns how many kept it.
func (s *site) uploadAtOnce(workspaces int, file string) int {
	var kept atomic.Int64
	var uploads sync.WaitGroup
	for range workspaces {
		uploads.Go(func() {
			caller := newCaller()
			caller.Quota = s.caller.Quota
			if _, err := s.Upload(s.t.Context(), caller, "", "", strings.NewReader(file)); err == nil {
				kept.Add(1)
			} else {
				assert.ErrorContains(s.t, err, "An account keeps")
			}
		})
	}
	uploads.Wait()
	return int(kept.Load())
}

func TestAnAccountsImportsShareOneBudget(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	file := numbered("budget", 1000)
	for name, limit := range map[string]func(*site){
		"bytes": func(s *site) { s.caller.Quota.FileBytes = int64(len(file)) * 7 / 2 },
		"count": func(s *site) { s.maxImports = 3 },
	} {
		s.step(name, func(t *testing.T, s *site) {
			s.caller.Quota.Account = name
			limit(s)
			before, own := s.documents(chunksName), s.upload(file).ID
			kept := s.uploadAtOnce(8, file)
			for range 3 {
				kept += s.uploadAtOnce(1, file)
			}
			assert.Equal(t, 2, kept)
			assert.Equal(t, before+3, s.documents(chunksName))
			require.NoError(t, s.Delete(t.Context(), s.caller, own))
			assert.Equal(t, 1, s.uploadAtOnce(1, file))
		})
	}
}

func TestWhatRunsStoreCountsUntilItIsDeleted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.caller.Quota = auth.Quota{Account: "owner", FileBytes: 4000}
	id, dry := s.upload(numbered("dry", 8)).ID, Settings{DryRun: true}
	for range 3 {
		s.start(id, dry)
		require.NoError(t, s.sweep(t.Context()))
		assert.Equal(t, Done, s.finish(id).Status)
		assert.Equal(t, []int{2, 8}, []int{s.documents(reportsName), s.documents("link_rehearsals")})
	}
	_, err := s.imports.InsertOne(t.Context(), storedImport{Import: Import{ID: "being refused", Status: hidden}, Account: "owner", Bytes: 5000})
	require.NoError(t, err)
	assert.Equal(t, Done, s.finish(s.start(id, dry)).Status, "neither its last run nor an unfinished upload counts")
	s.caller.Quota.FileBytes = 1000
	assert.Contains(t, s.finish(s.start(id, dry)).Failure, "An account keeps")

	s.caller.Quota.FileBytes = 1 << 20
	s.onRecheck(func() error { return s.Delete(t.Context(), s.caller, id) })
	s.start(id, dry)
	require.NoError(t, s.work(t.Context()))
	assert.Equal(t, []int{0, 0}, []int{s.documents(reportsName), s.documents("link_rehearsals")}, "also of the batch that was under way")
}

func TestAnImportStoredWithoutAnAccountRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	id := s.upload(numbered("earlier", 6)).ID
	_, err := s.update(t.Context(), bson.M{"_id": id}, bson.M{"$unset": bson.M{"account": "", "bytes": ""}}, errNotFound)
	require.NoError(t, err)
	s.caller.Quota = auth.Quota{Account: "owner", FileBytes: 1}
	assert.Equal(t, Counts{Created: 6}, s.finish(s.start(id, Settings{})).Counts)
}

func TestALowDiskRefusesUploadsAndHoldsRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	room := &countedDisk{Disk: s.opts.Disk}
	room.left.Store(1)
	s.opts.Disk = room
	_, err := s.Upload(t.Context(), s.caller, "", "", strings.NewReader(numbered("large", 50_000)))
	require.ErrorIs(t, err, disk.ErrLow)
	assert.Equal(t, []int{0, 0}, []int{s.documents(importsName), s.documents(chunksName)})
	_, err = s.Upload(t.Context(), s.caller, "", "", io.MultiReader())
	require.ErrorIs(t, err, disk.ErrLow, "before anything is read")

	room.left.Store(3)
	id := s.start(s.upload(numbered("held", 10)).ID, Settings{})
	s.onRecheck(func() error {
		room.left.Add(-1)
		return nil
	})
	for range maxStalls + 1 {
		held := s.finish(id)
		assert.Equal(t, Running, held.Status)
		assert.Equal(t, Counts{Created: 4}, held.Counts)
		s.clock.Advance(diskWait)
		room.left.Store(1)
	}
	room.left.Store(100)
	assert.Equal(t, Counts{Created: 10}, s.finish(id).Counts)

	room.left.Store(0)
	_, err = s.Start(t.Context(), s.caller, id, Settings{})
	refused(t, err, fault.Unavailable, "")
	assert.NoError(t, s.Delete(t.Context(), s.caller, id))
}

func TestTheSweepFinishesADeletionThatHadNoRoom(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	room := &pacedDisk{Disk: s.opts.Disk, steps: 1}
	s.opts.Disk = room
	row := "https://example.com/" + strings.Repeat("x", 1003) + "\n"
	id := s.upload(strings.Repeat(row, (eraseStep+1)*1024+1)).ID
	require.NoError(t, s.Delete(t.Context(), s.caller, id))
	require.NoError(t, s.sweep(t.Context()))
	assert.Equal(t, 2, s.documents(chunksName))
	room.steps = 1
	require.NoError(t, s.sweep(t.Context()))
	assert.Equal(t, []int{0, 0}, []int{s.documents(importsName), s.documents(chunksName)})
}

func TestLongRunsGiveWayToANewcomer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	start := func(account string) (done func() bool) {
		own := *s
		own.caller = newCaller()
		own.caller.ID, own.caller.Quota.Account = account, account
		id := own.start(own.upload(numbered(string(own.caller.Workspace), 6)).ID, Settings{})
		return func() bool {
			got, err := s.Get(t.Context(), own.caller, id)
			return err == nil && got.Status == Done && got.Counts == Counts{Created: 6}
		}
	}
	var held atomic.Int64
	release := make(chan struct{})
	s.opts.Recheck = func(ctx context.Context, _ auth.WorkspaceID, starter string, _ time.Time, _ ...auth.Scope) error {
		if starter != "newcomer" {
			held.Add(1)
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
	awaitHeld := func(runs int64) {
		testenv.Eventually(t, "the long runs have begun", func() bool { return held.Load() == runs })
	}
	long := []func() bool{start("greedy"), start("greedy"), start("greedy")}
	var worker sync.WaitGroup
	t.Cleanup(worker.Wait)
	worker.Go(func() { assert.NoError(t, s.work(t.Context())) })
	awaitHeld(1)
	testenv.Eventually(t, "one account leaves places free", start("newcomer"))

	long = append(long, start("second"), start("third"))
	awaitHeld(3)
	s.clock.Advance(minTimeSlice)
	testenv.Eventually(t, "the newest run gives way", start("newcomer"))
	close(release)
	for _, done := range long {
		testenv.Eventually(t, "a long run ends", done)
	}
	worker.Wait()
}
