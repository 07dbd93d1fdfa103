package cache

import (
	"context"
	"fmt"
	"time"

	"hopline/internal/link"
	"hopline/internal/platform/memo"
	"hopline/internal/platform/mongodb"
)

const (
	// redisTimeout is under half of the 100 ms that a frozen Redis may cost, because a lookup
	// can wait for the batch before its own.
	redisTimeout = 40 * time.Millisecond
	// fillPause gathers fills into larger calls.
	fillPause = 20 * time.Millisecond
	// A link of more than largeBytes is not stored in Redis. Once it is known to be large, it is read in
	// small batches of its own, so that visits to such links keep no others waiting.
	largeBytes = 16 << 10
	largeBatch = 16
	maxLarge   = 50_000
)

var errTimeout = fmt.Errorf("look up a link: MongoDB did not answer in time: %w", context.DeadlineExceeded)

// loader looks up flights in Redis and MongoDB, in batches. Each store has its own queue, so that
// a link in Redis never waits behind a MongoDB that has stopped answering.
type loader struct {
	source     Source
	redisCache *redisCache
	memory     *memory
	nearby     *nearby
	bypass     bypass
	// large holds the names of the links that were found to be large.
	large *memo.Cache[struct{}]

	fromRedis, fromNearby, fromMongo, fromMongoLarge batcher[*flight]
	toRedis                                          batcher[fill]
}

func newLoader(source Source, redisCache *redisCache, memory *memory, nearby *nearby) *loader {
	l := &loader{source: source, redisCache: redisCache, memory: memory, nearby: nearby, large: memo.New(memo.Options[struct{}]{Size: maxLarge})}
	l.bypass.epoch = time.Now()
	l.fromMongoLarge.work, l.fromMongoLarge.size = l.readMongo, largeBatch
	l.fromRedis.work = l.readRedis
	l.fromNearby.work = l.readNearby
	l.fromMongo.work = l.readMongo
	l.toRedis.work, l.toRedis.pause = l.writeRedis, fillPause
	return l
}

func (l *loader) load(f *flight) {
	first := &l.fromRedis
	// A link is kept under its other spellings only in memory, so no change has to find those in Redis.
	if _, anyCase := f.key.Stored(); anyCase || l.bypass.active() && !l.nearby.usable() {
		first = &l.fromMongo
	}
	l.queueFor(f, first).add(f)
}

// reload skips Redis, whose copy may be as old as the one in memory.
func (l *loader) reload(f *flight) { l.queueFor(f, &l.fromMongo).add(f) }

func (l *loader) queueFor(f *flight, usual *batcher[*flight]) *batcher[*flight] {
	if l.isLarge(f.name) {
		return &l.fromMongoLarge
	}
	return usual
}

func (l *loader) isLarge(name string) bool {
	_, large := l.large.Get(name)
	return large
}

// found sets the result of a flight, and reports whether the link is small enough for Redis.
func (l *loader) found(f *flight, target link.Target) (small bool) {
	f.entry = NewEntry(target, f.asked)
	if weigh(f.name, f.entry) <= largeBytes {
		l.large.Delete(f.name)
		return true
	}
	l.large.Set(f.name, struct{}{})
	return false
}

func (l *loader) readRedis(flights []*flight) { l.readDatabase(l.tryRedis(flights)) }

// tryRedis completes the flights that Redis can answer, and returns the others.
func (l *loader) tryRedis(flights []*flight) []*flight {
	ctx, cancel := context.WithTimeout(context.Background(), redisTimeout)
	defer cancel()
	targets, fillLease := l.redisCache.read(ctx, keysOf(flights))

	var found, rest []*flight
	for _, f := range flights {
		if target, ok := targets[f.key]; ok {
			f.entry, f.level = NewEntry(target, f.asked), inRedis
			found = append(found, f)
		} else {
			f.fillLease = fillLease
			rest = append(rest, f)
		}
	}
	l.bypass.noteRedisAnswer(len(flights), len(found))
	l.memory.complete(found)
	return rest
}

func (l *loader) readMongo(flights []*flight) {
	flights = l.failExpired(flights)
	if len(flights) == 0 {
		return
	}
	flights = l.memory.withNext(flights, l.isLarge)
	ctx, cancel := context.WithTimeout(context.Background(), mongodb.VisitTimeout)
	defer cancel()
	targets, err := l.source.Targets(ctx, keysOf(flights))
	if err != nil {
		err = fmt.Errorf("look up a link: %w", err)
	} else {
		l.bypass.noteMongoAnswer()
	}

	fills := make([]fill, 0, len(targets))
	for _, f := range flights {
		target, ok := targets[f.key]
		switch {
		case err != nil:
			f.err = err
		case !ok:
			f.err = ErrNotFound
		default:
			if l.found(f, target) && f.fillLease.granted() {
				fills = append(fills, fill{key: f.key, target: &f.entry.Target, fillLease: f.fillLease})
			}
		}
	}
	l.memory.complete(flights)
	l.toRedis.add(fills...)
}

// failExpired fails the flights whose first caller has given up, and returns the others.
// Without this the queue would grow for as long as MongoDB is down.
func (l *loader) failExpired(flights []*flight) []*flight {
	var late []*flight
	timely := flights[:0]
	oldest := time.Now().Add(-mongodb.VisitTimeout)
	for _, f := range flights {
		if f.started.Before(oldest) {
			f.err = errTimeout
			late = append(late, f)
		} else {
			timely = append(timely, f)
		}
	}
	l.memory.complete(late)
	return timely
}

func (l *loader) writeRedis(fills []fill) {
	// A lost fill costs another server one read, and the follower reports a Redis that is down.
	_ = l.redisCache.fill(context.Background(), fills)
}

func keysOf(flights []*flight) []link.ID {
	keys := make([]link.ID, len(flights))
	for i, f := range flights {
		keys[i] = f.key
	}
	return keys
}
