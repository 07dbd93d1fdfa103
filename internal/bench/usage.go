package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// cpuTime returns what the server, MongoDB and Redis have each used so far.
func (s *server) cpuTime() (used [3]time.Duration, err error) {
	for i, pid := range s.pids {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil {
			return used, err
		}
		// User and system time are the 12th and 13th fields after the name, in ticks of 10 ms.
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		for _, field := range fields[11:13] {
			ticks, err := strconv.Atoi(field)
			if err != nil {
				return used, err
			}
			used[i] += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	return used, nil
}

// peakMegabytes returns the most memory that a process has had resident since it started.
func peakMegabytes(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(peak, &kibibytes)
	return kibibytes * 1024 / 1e6, err
}

// clickBytes returns the size of the click collections' files, with their indexes and their free space.
func (s *server) clickBytes(ctx context.Context) (total float64, err error) {
	if err := s.db.Client().Database("admin").RunCommand(ctx, bson.M{"fsync": 1}).Err(); err != nil {
		return 0, err
	}
	names, err := s.db.ListCollectionNames(ctx, bson.M{"name": bson.M{"$regex": "^click_"}})
	if err != nil {
		return 0, err
	}
	for _, name := range names {
		var stats struct {
			TotalSize float64 `bson:"totalSize"`
		}
		if err := s.db.RunCommand(ctx, bson.M{"collStats": name}).Decode(&stats); err != nil {
			return 0, err
		}
		total += stats.TotalSize
	}
	return total, nil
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
