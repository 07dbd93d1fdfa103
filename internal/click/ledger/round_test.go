package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
)

// sendEveryKindOfWrite leaves a batch in the inbox whose round inserts a head, appends to a tail, cuts
// chunks, and both inserts and replaces summaries, over more than one page of links.
func (f *fixture) sendEveryKindOfWrite() (busy link.ID) {
	busy, quiet, unclicked := f.newLink(), f.newLink(), f.newLink()
	start := now.Add(-37 * time.Hour) // An hour before midnight.
	f.send(clicksAt(busy, start, time.Minute, 16), clicksAt(quiet, start, time.Second, 1))
	f.fold()
	f.send(clicksAt(busy, start.Add(time.Second), 5*time.Minute, 21), clicksAt(quiet, now, time.Second, 2), clicksAt(unclicked, now, 0, 1))
	return busy
}

func TestACrashAtAnyWriteOfARoundCountsEachClickOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for n := 1; ; n++ {
		f.newWorkspace()
		busy := f.sendEveryKindOfWrite()
		if !f.crashes(n, f.Fold) {
			require.Greater(t, n, 12, "the round has that many writes")
			return
		}
		head := f.head(OfLink(busy))
		assert.Len(t, f.read(head), int(head.Length), "after write %d a reader sees what the head says", n)

		// Clicks that arrive meanwhile must not join the unfinished round.
		f.send(clicksAt(busy, now, time.Second, 3))
		f.fold()
		f.requireCountedOnce(t)
	}
}

// A worker that was paused can outlive its lease, and then sends writes that are out of date.
func TestAWorkerThatResumesAfterAnotherTookOverCountsNothingTwice(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for n := 1; ; n++ {
		f.newWorkspace()
		busy := f.sendEveryKindOfWrite()
		takeOver := func() {
			f.fold()
			f.send(clicksAt(busy, now.Add(-37*time.Hour+2*time.Second), 7*time.Minute, 17))
			f.fold()
		}
		paused := f.atWrite(n, takeOver, func() {
			// It calls foldNext and so holds no lease. It may fail, since the round is no longer its own.
			if _, err := f.foldNext(t.Context()); err != nil {
				t.Logf("paused at write %d: %v", n, err)
			}
		})
		f.requireCountedOnce(t)
		last, err := f.lastRound(t.Context())
		require.NoError(t, err)
		require.True(t, last.Done)
		if !paused {
			require.Greater(t, n, 12, "the round has that many writes")
			return
		}
	}
}

func TestRepeatingARoundOrABatchChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	busy := f.sendEveryKindOfWrite()
	const afterTheClaim = 3
	require.True(t, f.crashes(afterTheClaim, f.Fold))
	repeated, err := f.lastRound(t.Context())
	require.NoError(t, err)
	clicks, err := f.Inbox.Load(t.Context(), repeated.Batches)
	require.NoError(t, err)
	f.fold()

	require.NoError(t, f.apply(t.Context(), repeated, clicks))
	f.requireCountedOnce(t)

	sendAgain := f.send(clicksAt(busy, now, time.Second, 20))
	sendAgain()
	f.fold()
	sendAgain()
	f.fold()
	require.NoError(t, f.apply(t.Context(), repeated, clicks), "nor after a later round")
	f.requireCountedOnce(t)
}

func TestARoundIsFinishedWithTheSizesThatItStartedWith(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.newLink()
	f.send(clicksAt(id, now, time.Minute, 30))
	const theLinksHead = 3 // It follows the claim and the link's chunks.
	require.True(t, f.crashes(theLinksHead, f.Fold))

	f.Sizes.Chunk = 7
	f.fold()
	f.requireCountedOnce(t)
	for stream := range f.sent {
		assert.Equal(t, []int{10, 10, 10}, chunkSizes(t, documentsOf[Chunk](f, f.chunks, stream)))
	}
}

func TestARoundTakesNoMoreBatchesThanFitButAlwaysOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Sizes.Round = 5
	id := f.newLink()
	for i, n := range []int{8, 2, 3, 1} {
		f.send(clicksAt(id, now.Add(time.Duration(i)*time.Minute), time.Second, n))
	}
	for round, length := range []int64{8, 13, 14} {
		_, err := f.foldNext(t.Context())
		require.NoError(t, err)
		assert.Equal(t, length, f.head(OfLink(id)).Length)
		finished, err := f.FinishedRound(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, round+1, finished)
	}
}

func TestATailIsCutIntoEqualChunksOnceItIsFull(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.newLink()
	for i, step := range []struct {
		clicks, tail int
		chunks       []int
	}{
		{1, 1, nil},
		{3, 4, nil}, // The tail is full.
		{1, 0, []int{5}},
		{2, 2, []int{5}},
		{9, 0, []int{5, 6, 5}}, // 11 clicks make no chunk of 1.
		{20, 0, []int{5, 6, 5, 10, 10}},
	} {
		f.send(clicksAt(id, now.Add(time.Duration(i)*time.Hour), 7*time.Minute, step.clicks))
		f.fold()
		head := f.head(OfLink(id))
		assert.EqualValues(t, step.tail, head.Length-head.Chunked, "step %d", i)
		assert.Equal(t, step.tail > 0, head.TailSince != 0, "step %d", i)
		assert.Equal(t, step.chunks, chunkSizes(t, documentsOf[Chunk](f, f.chunks, OfLink(id))), "step %d", i)
		f.requireCountedOnce(t)
	}
}

func TestALargeRoundLeavesTheLinksTotalsToTheBacklog(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	copied := func() (people []int64) {
		for ranked, err := range f.links.Ranking(t.Context(), f.owner.Workspace, "", cutoff, now.Add(time.Hour)) {
			require.NoError(t, err)
			people = append(people, ranked.People)
		}
		return people
	}
	busy := f.sendEveryKindOfWrite()
	f.fold()
	assert.Equal(t, []int64{13, 1}, copied(), "only the first round, of one page, has been copied")
	through, behind, err := f.CopiedThrough(t.Context())
	require.NoError(t, err)
	assert.True(t, behind)
	assert.Equal(t, now.Add(-37*time.Hour+time.Second-time.Millisecond), through)

	f.send(clicksAt(busy, now, 0, 1))
	f.fold()
	require.NoError(t, f.CopyBacklog(t.Context()))
	assert.Equal(t, []int64{31, 3, 1}, copied())
	_, behind, err = f.CopiedThrough(t.Context())
	require.NoError(t, err)
	assert.False(t, behind)
}
