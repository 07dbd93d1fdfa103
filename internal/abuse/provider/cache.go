package provider

import (
	"time"

	"hopline/internal/platform/memo"
)

const cacheSize = 50_000

// cache holds a provider's answers by hash, each with its own expiry.
type cache[V any] struct {
	answers *memo.Cache[answer[V]]
}

type answer[V any] struct {
	value V
	until time.Time
}

func newCache[V any]() cache[V] {
	return cache[V]{memo.New(memo.Options[answer[V]]{Size: cacheSize})}
}

func (m cache[V]) get(hash []byte, now time.Time) (V, bool) {
	a, ok := m.answers.Get(string(hash))
	return a.value, ok && now.Before(a.until)
}

func (m cache[V]) put(hash []byte, value V, until time.Time) {
	m.answers.Set(string(hash), answer[V]{value, until})
}
