package cache

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func TestEachLookupIsCountedUnderTheLevelThatAnswered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("counted")
	first, second := w.server(), w.server()
	first.warm("counted")
	assert.Positive(t, first.Answers()["mongodb"])

	// On a busy machine Redis may be too slow for one lookup.
	testenv.Eventually(t, "an answer from Redis", func() bool {
		second.memory.evictAll()
		second.get("counted")
		return second.Answers()["redis"] == 1
	})
	want := second.Answers()
	want["memory"]++
	_, err := second.Get(t.Context(), "", "counted", time.Now())
	require.NoError(t, err)
	assert.Equal(t, want, second.Answers())
}
