package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/totals"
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
			for stream := range f.sent {
				if id, ok := stream.Link(); ok {
					f.send(clicksAt(id, now.Add(-37*time.Hour-2*time.Second), 7*time.Minute, 17))
				}
			}
			f.fold()
			f.merge()
		}
		paused := f.atWrite(n, takeOver, func() {
			// It calls foldNext and so holds no lease. It may fail, since the round is no longer its own.
			for _, stream := range []Stream{OfLink(busy), f.workspace()} {
				if err := f.foldNext(t.Context(), stream.Partition(), click.Quiet, true); err != nil {
					t.Logf("paused at write %d: %v", n, err)
				}
			}
		})
		f.requireCountedOnce(t)
		for stream := range f.sent {
			last, err := f.lastRound(t.Context(), stream.Partition())
			require.NoError(t, err)
			require.True(t, last.Done)
		}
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
	repeated, err := f.lastRound(t.Context(), 0)
	require.NoError(t, err)
	clicks, err := f.Inbox.Load(t.Context(), repeated.Share)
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
	assert.Equal(t, []int{10, 10, 10}, chunkSizes(t, documentsOf[Chunk](f, f.chunks, OfLink(id))))
	assert.Equal(t, []int{6, 6, 6, 6, 6}, chunkSizes(t, documentsOf[Chunk](f, f.chunks, f.workspace())), "the workspace's round began later")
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
		seen, err := f.Progress(t.Context())
		require.NoError(t, err)
		require.NoError(t, f.foldNext(t.Context(), 0, click.Quiet, true))
		assert.Equal(t, length, f.head(OfLink(id)).Length)
		finished, err := f.Progress(t.Context())
		require.NoError(t, err)
		assert.Equal(t, Progress{int64(round + 1)}, finished)
		changed, err := f.ChangedBetween(t.Context(), seen, finished, []Stream{OfLink(id), OfLink(f.newLink()), f.workspace()})
		require.NoError(t, err)
		assert.Equal(t, []Stream{OfLink(id)}, changed)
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
	scope := totals.Scope{Workspace: f.owner.Workspace}
	copied := func() (people []int64) {
		for ranked, err := range f.links.Ranking(t.Context(), scope, cutoff, now.Add(time.Hour)) {
			require.NoError(t, err)
			people = append(people, ranked.People)
		}
		for _, err := range f.links.ClickedOnce(t.Context(), scope) {
			require.NoError(t, err)
			people = append(people, 1)
		}
		return people
	}
	busy := f.sendEveryKindOfWrite()
	f.fold()
	assert.Equal(t, []int64{13, 1}, copied(), "only the first round, of two links, has been copied")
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

// Appending to a link's tail is the one write that does not name its round.
func TestALateRepeatOfAnAppendChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.newLink()
	more := func(n int) {
		f.send(clicksAt(id, now.Add(time.Duration(len(f.sent[OfLink(id)]))*time.Minute), time.Second, n))
		f.fold()
	}
	more(1)
	before := f.head(OfLink(id))
	more(1)
	after := f.head(OfLink(id))
	repeat := func() error {
		_, err := f.heads.BulkWrite(t.Context(), []mongo.WriteModel{headUpdate(before, after, after.Tail[1])})
		return err
	}
	for _, clicks := range []int{1, 9, 1, 9} { // Nine cut the tail.
		require.NoError(t, repeat())
		f.requireCountedOnce(t)
		more(clicks)
		f.requireCountedOnce(t)
	}

	f.eraseLink(id)
	require.NoError(t, f.EraseDeleted(t.Context()))
	require.Error(t, repeat())
	f.requireErased(t, id)
}
