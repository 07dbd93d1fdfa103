package ledger

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click"
	"hopline/internal/link"
)

// sendTwoBlocks folds enough clicks for two blocks and a rest, in chunks of ten.
func (f *fixture) sendTwoBlocks() link.ID {
	id := f.newLink()
	f.send(clicksAt(id, now.Add(-5*time.Hour), 4*time.Minute, 60))
	f.fold()
	return id
}

// requireMerged checks that each stream has two blocks and the rest, and none of the chunks that the blocks replace.
func (f *fixture) requireMerged(t *testing.T) {
	for stream := range f.sent {
		assert.Equal(t, []int{10, 10, 20, 20}, chunkSizes(t, documentsOf[Chunk](f, f.chunks, stream)))
		assert.True(t, f.head(stream).NothingToMerge)
	}
	f.requireCountedOnce(t)
}

func TestMergingFinishesAfterACrashAtAnyWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for n, crashed := 1, true; crashed; n++ {
		f.newWorkspace()
		f.sendTwoBlocks()
		crashed = f.crashes(n, f.Merge)
		require.True(t, crashed || n > 16, "merging has more writes than %d", n)
		f.requireCountedOnce(t)
		f.merge()
		f.requireMerged(t)
	}
	assert.Empty(t, f.differences())
}

func TestAMergeThatResumesAfterAnotherTookOverChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for n, paused := 1, true; paused; n++ {
		f.newWorkspace()
		head := f.head(OfLink(f.sendTwoBlocks()))
		paused = f.atWrite(n, f.merge, func() {
			// It holds no lease, and would make a larger block than the other.
			other := New(f.db, f.Options)
			other.Sizes.Block = 30
			if err := other.mergeNext(t.Context(), head, new(click.List)); err != nil {
				t.Logf("paused at write %d: %v", n, err)
			}
		})
		require.True(t, paused || n > 4, "making a block has more writes than %d", n)
		f.requireCountedOnce(t)
	}
}

func TestLaterClicksAreMergedOnceThereAreEnough(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.sendTwoBlocks()
	f.merge()
	f.send(clicksAt(id, now, time.Minute, 20))
	f.fold()
	f.merge()
	assert.EqualValues(t, 60, f.head(OfLink(id)).Merged)
	f.requireCountedOnce(t)
}

func TestRetentionWorksOnBlocksAndMergingOnWhatItLeaves(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, steps := range [][]func(context.Context) error{{f.Merge, f.Expire}, {f.Expire, f.Merge}} {
		f.newWorkspace()
		f.send(clicksAt(f.newLink(), cutoff.Add(-44*time.Minute), time.Minute, 90))
		f.fold()
		for _, step := range steps {
			require.NoError(t, step(t.Context()))
		}
		f.requireExpired(t)
		assert.Greater(t, f.head(f.workspace()).Merged, int64(50))
	}
}

func TestErasureReachesBlocksAndOneThatIsHalfMade(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for n, crashed := 1, true; crashed; n += 3 {
		f.newWorkspace()
		gone := f.sendTwoBlocks()
		crashed = f.crashes(n, f.Merge)
		f.eraseLink(gone)
		require.NoError(t, f.EraseDeleted(t.Context()))
		for _, chunk := range documentsOf[Chunk](f, f.chunks, f.workspace()) {
			raw, err := bson.Marshal(chunk)
			require.NoError(t, err)
			require.NotContains(t, string(raw), gone.Code())
		}
		f.merge()
		f.requireErased(t, gone)
	}
}

func TestABlockThatLacksAValueIsSkipped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.sendTwoBlocks()
	f.merge()
	blocksHaving := func(values ...Value) (blocks int) {
		selection := ChunksDuring(f.workspace(), 0, now.UnixMilli()).Having(values)
		require.NoError(t, f.ScanChunks(t.Context(), []Selection{selection}, click.View{}, func(chunk *Chunk) error {
			if chunk.isBlock() {
				blocks++
			}
			return nil
		}))
		return blocks
	}
	assert.Equal(t, 2, blocksHaving(ValueOf(click.Country, "gb"), ValueOf(click.City, ""), ValueOfTag(click.KeyOfTag(id.Code()))))
	assert.Zero(t, blocksHaving(ValueOf(click.Country, "GB"), ValueOf(click.Country, "FR"), ValueOf(click.City, "GB")))
}
