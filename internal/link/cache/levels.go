package cache

import "sync/atomic"

// level is where a lookup got its answer, be that a link, "not found" or a failure.
type level int

const (
	inMongo level = iota
	inRedis
	inMemory
)

var levelNames = [...]string{inMongo: "mongodb", inRedis: "redis", inMemory: "memory"}

type levelCounts [len(levelNames)]atomic.Int64

// Answers returns how many lookups each level has answered.
func (c *Cache) Answers() map[string]int64 {
	counts := map[string]int64{}
	for level, name := range levelNames {
		counts[name] = c.answers[level].Load()
	}
	return counts
}
