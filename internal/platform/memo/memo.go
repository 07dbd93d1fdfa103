// Package memo is a bounded cache in a process's memory. It keeps the keys that are used most.
//
// It is the only package that names the cache library. Go compiles a generic type again in every
// package that can see it, and that library's thousands of methods take about 5 seconds in each.
// So they are instantiated once, behind an interface.
package memo

import (
	"context"
	"iter"
	"time"
)

// Options bound a [Cache].
type Options[V any] struct {
	// Size is the most entries, or with Weigh, the most weight.
	Size int
	// Weigh gives an entry's weight. It is optional.
	Weigh func(key string, value V) uint32
	// TTL is how long an entry lasts from when it was written. Zero means until it is evicted.
	TTL time.Duration
}

// Cache holds values by key. It is safe for concurrent use.
type Cache[V any] struct{ store store }

// New returns an empty cache.
func New[V any](opts Options[V]) *Cache[V] {
	var weigh func(string, any) uint32
	if opts.Weigh != nil {
		weigh = func(key string, value any) uint32 { return opts.Weigh(key, value.(V)) }
	}
	return &Cache[V]{newStore(opts.Size, weigh, opts.TTL)}
}

// Get returns the key's value, if the cache has it. It takes no lock.
func (c *Cache[V]) Get(key string) (V, bool) {
	found, _ := c.store.GetIfPresent(key)
	value, ok := found.(V)
	return value, ok
}

// Load returns the key's value, calling load once for all who wait for it. An error is not kept.
func (c *Cache[V]) Load(ctx context.Context, key string, load func(context.Context) (V, error)) (V, error) {
	found, err := c.store.load(ctx, key, func(ctx context.Context) (any, error) { return load(ctx) })
	value, _ := found.(V)
	return value, err
}

// Set stores a value.
func (c *Cache[V]) Set(key string, value V) { c.store.Set(key, value) }

// Delete drops a key, and the result of a load of it that is under way.
func (c *Cache[V]) Delete(key string) { c.store.Invalidate(key) }

// Clear drops every key. A load that is under way may still be stored.
func (c *Cache[V]) Clear() { c.store.InvalidateAll() }

// All yields the entries in no particular order.
func (c *Cache[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		c.store.All()(func(key string, value any) bool { return yield(key, value.(V)) })
	}
}

// Len evicts what is over the bound, and returns how many entries are left.
func (c *Cache[V]) Len() int {
	c.store.CleanUp()
	return c.store.EstimatedSize()
}
