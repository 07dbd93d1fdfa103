package stats

import (
	"slices"

	"github.com/axiomhq/hyperloglog"

	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/platform/fault"
)

// buckets counts people's clicks, and perhaps visitors, over consecutive spans of time.
type buckets struct {
	starts []int64
	clicks []int64
	// tallies is nil until a conversion is added.
	tallies []conversion.Tally
	// last is the bucket found last. Clicks come nearly in order.
	last int

	// A visitor is recognised within one UTC day, so a bucket's visitors are a sum over its days.
	// A day's count is either read from a summary and added to visitors, or gathered in sketches.
	visitors []int64
	sketches map[bucketDay]*visitorSet
	// sketchBytes is about the memory of all the sketches.
	sketchBytes int
	// finer, unless it is nil, has shorter buckets over the same range. It gathers the sketches for both.
	finer *buckets
}

type bucketDay struct {
	bucket int
	day    int64
}

func newBuckets(starts []int64, withVisitors bool) *buckets {
	b := &buckets{starts: starts, clicks: make([]int64, len(starts))}
	if withVisitors {
		b.visitors, b.sketches = make([]int64, len(starts)), map[bucketDay]*visitorSet{}
	}
	return b
}

func (b *buckets) countsVisitors() bool { return b.sketches != nil }

func (b *buckets) gathersVisitors() bool { return b.countsVisitors() && b.finer == nil }

// at returns the bucket that holds t. A time outside them all gets the first or the last.
func (b *buckets) at(t int64) int {
	if t < b.starts[b.last] || b.last+1 < len(b.starts) && t >= b.starts[b.last+1] {
		after, _ := slices.BinarySearch(b.starts, t+1)
		b.last = max(after-1, 0)
	}
	return b.last
}

func (b *buckets) addClicks(rows []click.Row) {
	var key bucketDay
	var visitors *visitorSet
	for i := range rows {
		c := &rows[i]
		if c.Bot {
			continue
		}
		bucket := b.at(c.At)
		if b.clicks[bucket]++; !b.gathersVisitors() {
			continue
		}
		if visitors == nil || bucket != key.bucket || c.At < key.day || c.At >= key.day+ledger.Day {
			key, visitors = b.visitorsAt(c.At)
		}
		b.sketchBytes += visitors.add(c.Visitor)
	}
}

// addConversion is [conversion.Tally.Add] for the conversion's bucket.
func (b *buckets) addConversion(c *conversion.Conversion) bool {
	if b.tallies == nil {
		b.tallies = make([]conversion.Tally, len(b.starts))
	}
	return b.tallies[b.at(c.At.UnixMilli())].Add(c)
}

func (b *buckets) tally(bucket int) conversion.Tally {
	if b.tallies == nil {
		return conversion.Tally{}
	}
	return b.tallies[bucket]
}

func (b *buckets) visitorsAt(t int64) (bucketDay, *visitorSet) {
	key := bucketDay{b.at(t), ledger.Floor(t, ledger.Day)}
	if b.sketches[key] == nil {
		b.sketches[key] = &visitorSet{}
	}
	return key, b.sketches[key]
}

// merge adds the visitors of a summary's sketch, which takes that many bytes.
func (b *buckets) merge(t int64, sketch *hyperloglog.Sketch, bytes int) error {
	_, visitors := b.visitorsAt(t)
	b.sketchBytes += visitors.grow(bytes)
	return fault.Wrap(visitors.merge(sketch), "merge visitors")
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

// finish adds each sketch's estimate to visitors. It comes before that of the finer buckets.
func (b *buckets) finish() {
	if b.finer != nil {
		for key, some := range b.finer.sketches {
			_, visitors := b.visitorsAt(key.day)
			visitors.addAll(some)
		}
	}
	for key, visitors := range b.sketches {
		b.visitors[key.bucket] += visitors.count()
	}
	clear(b.sketches)
	// An estimate may be higher than the number of clicks, which the true count cannot be.
	for i := range b.visitors {
		b.visitors[i] = min(b.visitors[i], b.clicks[i])
	}
}
