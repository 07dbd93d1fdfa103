package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heapFloor is how large the heap may get before it is collected, however little of it is live.
// By Go's default a busy server with a small heap would collect several times a second.
const heapFloor = 80 << 20

// keepHeapFloor sets the collector's pace anew after each collection, unless GOGC sets it.
func keepHeapFloor() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	// Nothing refers to this, so the next collection runs its cleanup.
	runtime.AddCleanup(new([64]byte), func(struct{}) { keepHeapFloor() }, struct{}{})
}

// growthPercent lets a heap past the floor grow by no more than the floor again, or by half. By Go's
// default, the memory that callers may hold would count twice. Its cap lets a tiny heap stay below the floor.
func growthPercent(live uint64) int {
	floorPercent := int(100 * heapFloor / max(live, 1))
	return min(max(floorPercent-100, min(floorPercent, 100), 50), 400)
}
