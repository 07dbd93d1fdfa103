package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASmallHeapGrowsToTheFloorAndALargeOneAsUsual(t *testing.T) {
	t.Parallel()
	for live, want := range map[uint64]int{0: 400, heapFloor / 4: 300, heapFloor / 2: 100, 10 * heapFloor: 100} {
		assert.Equal(t, want, growthPercent(live), "%d bytes live", live)
	}
}
