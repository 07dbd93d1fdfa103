package memo

import (
	"context"
	"iter"
	"time"

	"github.com/maypok86/otter/v2"
)

// store is what a [Cache] needs of the library.
type store interface {
	GetIfPresent(key string) (any, bool)
	Set(key string, value any) (any, bool)
	Invalidate(key string) (any, bool)
	InvalidateAll()
	All() iter.Seq2[string, any]
	CleanUp()
	EstimatedSize() int
	load(ctx context.Context, key string, load func(context.Context) (any, error)) (any, error)
}

type otterStore struct{ *otter.Cache[string, any] }

// Inlining this would show the library's types to the caller's package.
//
//go:noinline
func newStore(size int, weigh func(string, any) uint32, life time.Duration) store {
	opts := &otter.Options[string, any]{MaximumSize: size}
	if weigh != nil {
		opts = &otter.Options[string, any]{MaximumWeight: uint64(size), Weigher: weigh}
	}
	if life > 0 {
		opts.ExpiryCalculator = otter.ExpiryWriting[string, any](life)
	}
	return otterStore{otter.Must(opts)}
}

func (s otterStore) load(ctx context.Context, key string, load func(context.Context) (any, error)) (any, error) {
	return s.Get(ctx, key, otter.LoaderFunc[string, any](func(ctx context.Context, _ string) (any, error) { return load(ctx) }))
}
