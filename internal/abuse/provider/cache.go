package provider

import (
	"time"

	"hopline/internal/platform/memo"
)

const remembered = 50_000

// memory holds a provider's answers by hash, each until a time of its own.
type memory[V any] struct {
	answers *memo.Cache[answer[V]]
}

type answer[V any] struct {
	value V
	until time.Time
}

func newMemory[V any]() memory[V] {
	return memory[V]{memo.New(memo.Options[answer[V]]{Size: remembered})}
}

func (m memory[V]) get(hash []byte, now time.Time) (V, bool) {
	a, ok := m.answers.Get(string(hash))
	return a.value, ok && now.Before(a.until)
}

func (m memory[V]) put(hash []byte, value V, until time.Time) {
	m.answers.Set(string(hash), answer[V]{value, until})
}
