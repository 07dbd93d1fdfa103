package threat

import (
	"time"

	"github.com/maypok86/otter/v2"
)

const remembered = 50_000

// memory holds a provider's answers, each until a time of its own.
type memory[K comparable, V any] struct {
	answers *otter.Cache[K, answer[V]]
}

type answer[V any] struct {
	value V
	until time.Time
}

func newMemory[K comparable, V any]() memory[K, V] {
	return memory[K, V]{otter.Must(&otter.Options[K, answer[V]]{MaximumSize: remembered})}
}

func (m memory[K, V]) get(key K, now time.Time) (V, bool) {
	a, ok := m.answers.GetIfPresent(key)
	return a.value, ok && now.Before(a.until)
}

func (m memory[K, V]) put(key K, value V, until time.Time) {
	m.answers.Set(key, answer[V]{value, until})
}
