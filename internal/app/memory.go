package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"hopline/internal/app/config"
	"hopline/internal/platform/admission"
)

// ownMemory is for all that a process holds beside its cache, its requests and its connections.
const ownMemory = 64 << 20

// memoryLimit returns the size near which a process collects garbage sooner. By Go's default,
// all that callers may hold would be in memory twice.
func memoryLimit(cfg *config.Config) int64 {
	return ownMemory + 2*cfg.CacheSize + max(cfg.APIMemory, int64(cfg.MaxConnections)*admission.ConnectionBytes)
}

// limitMemory sets Go's memory limit, and does so again after each collection, unless GOGC or GOMEMLIMIT is set.
func limitMemory(limit int64) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := sample[0].Value.Uint64()
	// The limit gives way to a heap that needs more, as with very long block lists.
	debug.SetMemoryLimit(max(limit, int64(live+live/3)))
	// Nothing refers to this, so the next collection runs its cleanup.
	runtime.AddCleanup(new([64]byte), limitMemory, limit)
}
