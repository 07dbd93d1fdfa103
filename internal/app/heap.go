package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"hopline/internal/app/config"
	"hopline/internal/platform/admission"
)

// heapFloor is how large the heap may get before it is collected, however little of it is live.
// By Go's default a busy server with a small heap would collect several times a second.
const heapFloor = 80 << 20

// ownMemory is for all that a process holds beside its cache, its requests and its connections.
const ownMemory = 64 << 20

// memoryLimit returns the size near which a process collects garbage sooner. By Go's default,
// all that callers may hold would be in memory twice.
func memoryLimit(cfg *config.Config) int64 {
	return ownMemory + 2*cfg.CacheSize + max(cfg.APIMemory, int64(cfg.MaxConnections)*admission.ConnectionBytes)
}

// paceCollector sets the collector's pace anew after each collection, unless GOGC or GOMEMLIMIT sets it.
func paceCollector(limit int64) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := sample[0].Value.Uint64()
	debug.SetGCPercent(growthPercent(live))
	// The limit gives way to a heap that needs more, as with very long block lists.
	debug.SetMemoryLimit(max(limit, int64(live+live/3)))
	// Nothing refers to this, so the next collection runs its cleanup.
	runtime.AddCleanup(new([64]byte), paceCollector, limit)
}

// growthPercent is never below Go's default. Its cap lets a tiny heap stay below the floor.
func growthPercent(live uint64) int {
	return min(max(int(100*heapFloor/max(live, 1))-100, 100), 400)
}
