package cache

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"time"
)

// maxBatch bounds one call to a store.
const maxBatch = 500

// batcher runs work on one batch at a time. An item that finds it idle starts at once, and those
// that arrive meanwhile form the next batch, so batches grow with the load and need no timer.
// It has no goroutine while idle.
type batcher[T any] struct {
	work func([]T)
	// size is the most items in a batch. Zero means [maxBatch].
	size int
	// pause follows each round, so that work which nobody waits for forms larger batches.
	pause time.Duration

	mu      sync.Mutex
	waiting []T
	running bool
}

func (b *batcher[T]) add(items ...T) {
	if len(items) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = append(b.waiting, items...)
	if !b.running {
		b.running = true
		go b.drain()
	}
}

func (b *batcher[T]) drain() {
	for items := b.take(); len(items) > 0; items = b.take() {
		for batch := range slices.Chunk(items, cmp.Or(b.size, maxBatch)) {
			b.work(batch)
		}
		time.Sleep(b.pause)
	}
}

func (b *batcher[T]) take() []T {
	runtime.Gosched() // Requests that are ready to run can then join this batch.
	b.mu.Lock()
	defer b.mu.Unlock()
	items := b.waiting
	b.waiting, b.running = nil, len(items) > 0
	return items
}
