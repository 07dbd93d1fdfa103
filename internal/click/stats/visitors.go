package stats

import (
	"slices"

	"github.com/axiomhq/hyperloglog"

	"hopline/internal/click/ledger"
)

// visitorSet counts one day's distinct visitors. It lists them for as long as the list is smaller than a
// full sketch. A sketch that starts small is ten times as slow to add to.
type visitorSet struct {
	listed []uint64
	// sketch is nil until the list is full, or a summary's sketch is merged.
	sketch *hyperloglog.Sketch
	full   bool
	// bytes is about the set's memory.
	bytes int
}

// grow counts more memory, and returns how much of it the set can still take.
func (v *visitorSet) grow(bytes int) int {
	bytes = min(bytes, sketchBytes-v.bytes)
	v.bytes += bytes
	return bytes
}

// add returns the bytes by which the set has grown.
func (v *visitorSet) add(visitor uint64) int {
	if v.full {
		ledger.AddVisitor(v.sketch, visitor)
		return 0
	}
	if v.listed = append(v.listed, visitor); len(v.listed) == sketchBytes/visitorBytes {
		small := v.sketch
		v.sketch, v.full = hyperloglog.NewNoSparse(), true
		if v.emptyList(); small != nil {
			_ = v.sketch.Merge(small) // It has the same precision, as its own merges have shown.
		}
	}
	return v.grow(visitorBytes)
}

func (v *visitorSet) merge(sketch *hyperloglog.Sketch) error {
	if v.sketch == nil {
		v.sketch = hyperloglog.New()
	}
	return v.sketch.Merge(sketch)
}

func (v *visitorSet) addAll(other *visitorSet) {
	for _, visitor := range other.listed {
		v.add(visitor)
	}
	if other.sketch != nil {
		_ = v.merge(other.sketch) // It has the same precision, as its own merges have shown.
	}
}

func (v *visitorSet) emptyList() {
	for _, visitor := range v.listed {
		ledger.AddVisitor(v.sketch, visitor)
	}
	v.listed = nil
}

func (v *visitorSet) count() int64 {
	if v.sketch == nil {
		slices.Sort(v.listed)
		return int64(len(slices.Compact(v.listed)))
	}
	v.emptyList()
	return int64(v.sketch.Estimate())
}
