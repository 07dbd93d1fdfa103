package ledger

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
)

// sendAroundCutoff gives one link a chunk of old clicks and one that straddles the cutoff, and another an old tail.
func (f *fixture) sendAroundCutoff() {
	busy, quiet := f.newLink(), f.newLink()
	f.send(clicksAt(busy, cutoff.Add(-9*10*time.Minute), 10*time.Minute, 12), clicksAt(quiet, cutoff.Add(-time.Millisecond), time.Millisecond, 2))
	f.fold()
}

// requireExpired checks that only the clicks from the cutoff on are left, and that the totals and summaries have them all.
func (f *fixture) requireExpired(t *testing.T) {
	for stream, sent := range f.sent {
		head := f.head(stream)
		kept := slices.DeleteFunc(slices.Clone(sent), func(c click.Click) bool { return c.At < cutoff.UnixMilli() })
		require.Equal(t, withoutPositions(kept), withoutPositions(f.read(head)), "the clicks of %q", stream)
		assert.Equal(t, totalsOf(stream, sent), head.Totals)
		f.requireSummaries(t, head, sent)
		for position, c := range sent {
			if c.At < cutoff.UnixMilli() {
				assert.Less(t, c.At, head.ExpiredBefore)
				assert.Less(t, int64(position), head.ExpiredBelow)
			}
		}
		assert.LessOrEqual(t, head.ExpiredBefore, cutoff.UnixMilli())
	}
}

func TestRetentionFinishesAfterACrashAtAnyWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for n, crashed := 1, true; crashed; n++ {
		f.newWorkspace()
		f.sendAroundCutoff()
		crashed = f.crashes(n, f.Expire)
		require.True(t, crashed || n > 15, "retention has more writes than %d", n)
		for stream := range f.sent {
			if head := f.head(stream); len(f.read(head)) < int(head.Length) {
				assert.Positive(t, head.ExpiredBefore, "the head of %q says that clicks are missing before they are", stream)
			}
		}
		require.NoError(t, f.Expire(t.Context()))
		f.requireExpired(t)
	}
	assert.Empty(t, f.differences(), "a rebuild leaves the expired days alone")
}

func TestAClickThatArrivesAfterItsHourExpiredIsCountedAndThenExpires(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sendAroundCutoff()
	require.NoError(t, f.Expire(t.Context()))
	late := f.sent[f.workspace()][0]
	late.At++
	f.send([]click.Click{late})
	f.fold()
	require.NoError(t, f.Expire(t.Context()))
	f.requireExpired(t)
}

func TestWithoutARetentionPeriodEveryClickIsKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Retention = 0
	f.sendAroundCutoff()
	require.NoError(t, f.Expire(t.Context()))
	f.requireCountedOnce(t)
}
