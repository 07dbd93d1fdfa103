package memo_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/platform/memo"
)

func TestACacheStaysWithinItsWeight(t *testing.T) {
	cache := memo.New(memo.Options[int]{Size: 100, Weigh: func(_ string, weight int) uint32 { return uint32(weight) }})
	for i := range 1000 {
		cache.Set(fmt.Sprint(i), 10)
	}
	assert.Equal(t, 10, cache.Len())
}

func TestALoadIsKeptUnlessItFails(t *testing.T) {
	cache, failure := memo.New(memo.Options[int]{Size: 10}), errors.New("down")
	_, err := cache.Load(t.Context(), "key", func(context.Context) (int, error) { return 1, failure })
	assert.ErrorIs(t, err, failure)

	for _, loaded := range []int{2, 3} {
		value, err := cache.Load(t.Context(), "key", func(context.Context) (int, error) { return loaded, nil })
		assert.NoError(t, err)
		assert.Equal(t, 2, value)
	}
	assert.Equal(t, map[string]int{"key": 2}, maps.Collect(cache.All()))

	cache.Delete("key")
	_, found := cache.Get("key")
	assert.False(t, found)
}
