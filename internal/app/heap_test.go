package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASmallHeapGrowsToTheFloorAndALargeOneByHalf(t *testing.T) {
	t.Parallel()
	for live, want := range map[uint64]int{0: 400, heapFloor / 4: 300, heapFloor / 2: 100, heapFloor: 100, heapFloor * 5 / 4: 80, 10 * heapFloor: 50} {
		assert.Equal(t, want, growthPercent(live), "%d bytes live", live)
	}
}
