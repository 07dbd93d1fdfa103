package disk

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sys/unix"
)

// The default reserve is one in defaultShare of a disk's bytes, up to largestDefault.
const defaultShare, largestDefault = 5, 2 << 30

// Space is one measurement of a disk, in bytes. The zero value is a disk that could not be
// measured, which is never low.
type Space struct {
	Total, Free, Reserve int64
	// Reusable is what MongoDB has freed inside its files, and not given back to the disk.
	Reusable int64
}

func newSpace(total, free, reserve int64) Space {
	if total == 0 {
		return Space{}
	}
	return Space{Total: total, Free: free, Reserve: cmp.Or(reserve, min(total/defaultShare, largestDefault))}
}

// Room is the space that counts as free. Reusable space serves only the collection that freed it,
// so it counts for no more than what is free on the disk itself.
func (s Space) Room() int64 { return s.Free + min(s.Reusable, s.Free) }

// Low reports whether the disk is down to its reserve.
func (s Space) Low() bool { return s.spare() < 0 }

func (s Space) nearReserve() bool { return s.Free/4 < s.Reserve }

func (s Space) spare() int64 { return s.Room() - s.Reserve }

// OfFolder measures the disk that holds a folder. A reserve of zero is the default.
func OfFolder(dir string, reserve int64) (Space, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return Space{}, fmt.Errorf("measure the disk of %s: %w", dir, err)
	}
	block := uint64(stat.Bsize)
	return newSpace(int64(stat.Blocks*block), int64(stat.Bavail*block), reserve), nil
}

// OfMongo measures the disk of MongoDB's primary, or of the shard that has the least to spare.
// A hosted service may not tell, and then the result is zero. A reserve of zero is the default.
func OfMongo(ctx context.Context, db *mongo.Database, reserve int64) (Space, error) {
	var stats mongoStats
	if err := db.RunCommand(ctx, bson.D{{Key: "dbStats", Value: 1}, {Key: "freeStorage", Value: 1}}).Decode(&stats); err != nil {
		return Space{}, fmt.Errorf("measure MongoDB's disk: %w", err)
	}
	return stats.fullest(reserve), nil
}

type mongoStats struct {
	Used     float64 `bson:"fsUsedSize"`
	Total    float64 `bson:"fsTotalSize"`
	Reusable float64 `bson:"totalFreeStorageSize"`
	// Shards has each shard's own figures. A router's are their sums, which hide a full shard.
	Shards map[string]mongoStats `bson:"raw"`
}

func (m mongoStats) fullest(reserve int64) (fullest Space) {
	servers := slices.Collect(maps.Values(m.Shards))
	if len(servers) == 0 {
		servers = []mongoStats{m}
	}
	for _, server := range servers {
		// MongoDB gives -1 when it cannot measure its disk.
		if server.Total <= 0 {
			continue
		}
		s := newSpace(int64(server.Total), int64(server.Total-server.Used), reserve)
		s.Reusable = int64(server.Reusable)
		if fullest.Total == 0 || s.spare() < fullest.spare() {
			fullest = s
		}
	}
	return fullest
}
