package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"hopline/internal/dev/harness"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// cpuTime returns what the server, MongoDB and Redis have each used so far.
func (s *server) cpuTime() (used [3]time.Duration) {
	for i, pid := range []int{s.pid, s.mongoPID, s.redisPID} {
		used[i] = must(harness.CPUTime(pid))
	}
	if s.otherPID != 0 {
		used[0] += must(harness.CPUTime(s.otherPID))
	}
	return used
}

// clickBytes returns the size of the click collections' files, with their indexes and their free space.
func (s *server) clickBytes(ctx context.Context) (total float64) {
	check(s.db.Client().Database("admin").RunCommand(ctx, bson.M{"fsync": 1}).Err())
	names := must(s.db.ListCollectionNames(ctx, bson.M{"name": bson.M{"$regex": "^click_"}}))
	for _, name := range names {
		var stats struct {
			TotalSize float64 `bson:"totalSize"`
		}
		check(s.db.RunCommand(ctx, bson.M{"collStats": name}).Decode(&stats))
		total += stats.TotalSize
	}
	return total
}

// machineTicks returns the CPU time that has passed on all cores, and the part of it that a virtual
// machine's host gave to others.
func machineTicks() (all, stolen int64, err error) {
	stat, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, 0, err
	}
	var user, nice, system, idle, waiting, interrupts, softInterrupts int64
	_, err = fmt.Sscanf(string(stat), "cpu %d %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &waiting, &interrupts, &softInterrupts, &stolen)
	return user + nice + system + idle + waiting + interrupts + softInterrupts + stolen, stolen, err
}
