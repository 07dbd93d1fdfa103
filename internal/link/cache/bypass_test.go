package cache

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRedisIsBypassedOnlyInAFloodOfMissesAndWhileMongoDBAnswers(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := bypass{epoch: time.Now()}
		after := func(batches, found int, gap time.Duration) bool {
			for range batches {
				time.Sleep(gap)
				b.noteRedisAnswer(100, found)
			}
			b.noteMongoAnswer()
			return b.active()
		}
		assert.False(t, after(20, 0, 100*time.Millisecond), "at 1,000 lookups a second")
		time.Sleep(time.Second)
		assert.False(t, after(20, 10, time.Millisecond), "when Redis has a tenth")
		assert.True(t, after(5, 9, time.Millisecond))

		time.Sleep(mongoSilence)
		assert.False(t, b.active(), "once MongoDB is silent")
		assert.True(t, after(0, 0, 0))
		time.Sleep(bypassLength)
		assert.False(t, after(0, 0, 0), "Redis is tried again")
	})
}
