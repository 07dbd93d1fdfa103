package cache

import (
	"sync/atomic"
	"time"
)

const (
	// A flood is bypassSample lookups within bypassWindow, of which Redis has under a tenth.
	bypassSample = 500
	bypassWindow = 250 * time.Millisecond
	// bypassLength is how long Redis is then left out, before it is tried again.
	bypassLength = 2 * time.Second
	// mongoSilence is how long after MongoDB's last answer the bypass ends, since only Redis may be up.
	mongoSilence = 20 * time.Millisecond
)

// bypass notices a flood of links that are each visited once, as after a mailing. Asking Redis for those and
// storing them there only costs time, and crowds out the links that are visited again.
type bypass struct {
	// until and mongoAnswered are in nanoseconds since epoch.
	until, mongoAnswered atomic.Int64
	epoch                time.Time

	// Only the goroutine that reads Redis uses these.
	since        time.Time
	asked, found int
}

func (b *bypass) active() bool {
	now := time.Since(b.epoch)
	return now < time.Duration(b.until.Load()) && now-time.Duration(b.mongoAnswered.Load()) < mongoSilence
}

func (b *bypass) noteMongoAnswer() { b.mongoAnswered.Store(int64(time.Since(b.epoch))) }

func (b *bypass) noteRedisAnswer(asked, found int) {
	if time.Since(b.since) > bypassWindow || b.asked >= bypassSample {
		b.since, b.asked, b.found = time.Now(), 0, 0
	}
	if b.asked, b.found = b.asked+asked, b.found+found; b.asked >= bypassSample && b.found < b.asked/10 {
		b.until.Store(int64(time.Since(b.epoch) + bypassLength))
	}
}
