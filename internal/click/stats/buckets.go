package stats

import (
	"fmt"
	"slices"

	"github.com/axiomhq/hyperloglog"

	"hopline/internal/click/ledger"
)

// buckets counts people's clicks, and perhaps visitors, over consecutive spans of time.
type buckets struct {
	starts []int64
	clicks []int64
	// last is the bucket found last. Clicks come nearly in order.
	last int

	// A visitor is recognised within one UTC day, so a bucket's visitors are a sum over its days.
	// A day's count is either read from a summary and added to visitors, or gathered in sketches.
	visitors []int64
	sketches map[bucketDay]*sketch
	// sketchBytes is about the memory of all the sketches.
	sketchBytes int
}

type sketch struct {
	*hyperloglog.Sketch
	bytes int
}

type bucketDay struct {
	bucket int
	day    int64
}

func newBuckets(starts []int64, withVisitors bool) *buckets {
	b := &buckets{starts: starts, clicks: make([]int64, len(starts))}
	if withVisitors {
		b.visitors, b.sketches = make([]int64, len(starts)), map[bucketDay]*sketch{}
	}
	return b
}

func (b *buckets) countsVisitors() bool { return b.sketches != nil }

// at returns the bucket that holds t. A time outside them all gets the first or the last.
func (b *buckets) at(t int64) int {
	if t < b.starts[b.last] || b.last+1 < len(b.starts) && t >= b.starts[b.last+1] {
		after, _ := slices.BinarySearch(b.starts, t+1)
		b.last = max(after-1, 0)
	}
	return b.last
}

// sketchAt returns the sketch for a time, and counts the bytes by which the caller may grow it.
func (b *buckets) sketchAt(t int64, bytes int) *hyperloglog.Sketch {
	key := bucketDay{b.at(t), ledger.Floor(t, ledger.Day)}
	s := b.sketches[key]
	if s == nil {
		s = &sketch{Sketch: hyperloglog.New()}
		b.sketches[key] = s
	}
	bytes = min(bytes, sketchBytes-s.bytes)
	s.bytes += bytes
	b.sketchBytes += bytes
	return s.Sketch
}

func (b *buckets) merge(t int64, visitors *hyperloglog.Sketch, bytes int) error {
	if err := b.sketchAt(t, bytes).Merge(visitors); err != nil {
		return fmt.Errorf("merge visitors: %w", err)
	}
	return nil
}

// canSplit reports whether at most one bucket starts within the UTC day, which is what its splits can answer.
func (b *buckets) canSplit(day int64) bool { return b.at(day+ledger.Day-1)-b.at(day) <= 1 }

func (b *buckets) addSplits(day int64, splits ledger.Splits) {
	first, second := b.at(day), b.at(day+ledger.Day-1)
	cut := ledger.Day / ledger.Quarter
	if second != first {
		cut = (b.starts[second] - day) / ledger.Quarter
	}
	before, from := splits.At(cut)
	b.visitors[first] += before
	b.visitors[second] += from
}

// finish adds each sketch's estimate to visitors.
func (b *buckets) finish() {
	for key, sketch := range b.sketches {
		b.visitors[key.bucket] += int64(sketch.Estimate())
	}
	clear(b.sketches)
	// An estimate may be higher than the number of clicks, which the true count cannot be.
	for i := range b.visitors {
		b.visitors[i] = min(b.visitors[i], b.clicks[i])
	}
}
