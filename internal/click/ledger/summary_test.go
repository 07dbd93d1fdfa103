package ledger

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/link"
)

func TestSummariesEqualAPlainCount(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for seed := range uint64(8) {
		t.Log("seed", seed)
		random := rand.New(rand.NewPCG(seed, 0))
		f.newWorkspace()
		f.Sizes = Sizes{Tail: 1 + random.IntN(8), Chunk: 2 + random.IntN(20), Unsummarised: 1 + random.IntN(30), Page: 1 + random.IntN(3), Round: 1 + random.IntN(80), Block: 1 + random.IntN(50)}
		links := []link.ID{f.newLink(), f.newLink(), f.newLinkIn(1)}
		for range 5 {
			for range 1 + random.IntN(2) {
				f.send(randomBatch(random, links))
			}
			f.crashes(1+random.IntN(12), f.Fold)
			f.fold()
			f.crashes(1+random.IntN(12), f.Merge)
			f.requireCountedOnce(t)
		}
		require.Positive(t, f.head(f.workspace()).Summarised)
	}
	assert.Empty(t, f.differences(), "a rebuild agrees with the fold")
}

// randomBatch starts anywhere in three days, so batches often come late, and often cross an hour or midnight.
func randomBatch(random *rand.Rand, links []link.ID) []click.Click {
	start := Floor(now.UnixMilli(), Day) - random.Int64N(3)*Day - random.Int64N(3)*Hour
	spread := []int64{Minute, Hour, 4 * Hour}[random.IntN(3)]
	clicks := make([]click.Click, 1+random.IntN(40))
	for i := range clicks {
		c := &clicks[i]
		c.Link, c.At = links[min(random.IntN(3), random.IntN(3))], start+random.Int64N(spread)
		c.Visitor, c.Bot = (1+random.Uint64N(20))*0x5deece66d1%(1<<48), random.IntN(6) == 0
		for d := range c.Traits {
			c.Traits[d] = []string{"", "", "a", "$b.c"}[random.IntN(4)]
		}
	}
	return clicks
}

func TestASummaryKeepsItsCommonestValuesAndTheSumOfTheRest(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Sizes.Chunk = 4096
	id := f.newLink()
	clicks := clicksAt(id, now, time.Millisecond, distinctValues+52)
	for i := range clicks {
		clicks[i].Bot, clicks[i].Traits[click.Referrer] = false, fmt.Sprint("site", min(i, distinctValues+49))
	}
	f.send(clicks)
	f.fold()

	summaries := documentsOf[Summary](f, f.summaries, OfLink(id))
	require.Len(t, summaries, 2)
	for _, s := range summaries {
		counts := NewCounts(click.EveryDimension)
		s.Breakdowns.AddTo(counts)
		assert.Len(t, counts[click.Referrer], distinctValues+1)
		assert.EqualValues(t, 3, counts[click.Referrer]["site1049"])
		assert.EqualValues(t, 50, counts[click.Referrer][click.Other])
		assert.Equal(t, map[string]int64{"": distinctValues + 52}, counts[click.Variant])
	}
	assert.Empty(t, f.differences())
}

func TestAChunkIsFoundByEachHourOfItsClicks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.newLink()
	f.send(clicksAt(id, now, time.Minute, 4), clicksAt(id, now.Add(-5*time.Hour), 0, 1))
	f.fold()
	for hoursAgo, want := range []int{1, 0, 0, 0, 0, 1, 0} {
		from, found := now.UnixMilli()-int64(hoursAgo)*Hour, 0
		require.NoError(t, f.ScanChunks(t.Context(), []Selection{ChunksDuring(OfLink(id), from, from+Hour)}, click.View{}, func(*Chunk) error {
			found++
			return nil
		}))
		assert.Equal(t, want, found, "%d hours ago", hoursAgo)
	}
}
