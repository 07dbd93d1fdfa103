// Package disk keeps a reserve of disk space for clicks, sign-in and deleting, because MongoDB
// stops when its disk is full.
//
// Below the reserve, uploads and bulk writes are refused. Below half of it, single writes are too.
// While MongoDB is down its last measurement stands, and a disk that was never measured refuses nothing.
package disk

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// A disk is measured more often once it is near its reserve.
	measureEvery, measureNearEvery = 10 * time.Second, time.Second
	// writeCopies is how many times MongoDB stores a write: in its journal, its oplog and its collection.
	writeCopies = 3
	// Deleting may use one in deleteShare of the free bytes in each settleTime.
	deleteShare = 4
	// settleTime is how long a write may take to show on the disk. MongoDB saves its cache once a minute.
	settleTime = 70 * time.Second
)

const advice = " Deleting still works, and frees space within minutes. The installation's admin can add more."

var (
	// ErrLow refuses a large write.
	ErrLow = fault.New(fault.Unavailable, "The disk is down to its reserve (HOPLINE_DISK_RESERVE), so uploads, imports and bulk writes are refused."+advice)
	// ErrCritical refuses a single write.
	ErrCritical = fault.New(fault.Unavailable, "The disk is down to half of its reserve (HOPLINE_DISK_RESERVE), so nothing can be created or edited."+advice)
)

// Options are a [Guard]'s settings.
type Options struct {
	// Reserve is in bytes. Zero is a default that depends on the size of each disk.
	Reserve int64
	DataDir string
	Now     func() time.Time
	Logger  *slog.Logger
}

// Guard refuses the writes that would use up the reserve. It is safe for concurrent use.
type Guard struct {
	db   *mongo.Database
	opts Options

	mu    sync.Mutex
	mongo Space
	// projected is the spare space that will be left once the accepted uploads have reached the disk.
	// It is estimated from two measurements: that at projectedAt, and the one a [settleTime] earlier.
	projected   [2]int64
	projectedAt time.Time
	// deleted is how much has been deleted since deletingSince.
	deleted       int64
	deletingSince time.Time
}

// NewGuard does no I/O.
func NewGuard(db *mongo.Database, opts Options) *Guard { return &Guard{db: db, opts: opts} }

// Run measures MongoDB's disk until ctx ends.
func (g *Guard) Run(ctx context.Context) {
	measuring := mongodb.Outage{Log: g.opts.Logger, Began: "cannot measure MongoDB's disk for now", Ended: "can measure MongoDB's disk again"}
	refusing := mongodb.Outage{Log: g.opts.Logger, Began: "MongoDB's disk is down to its reserve", Ended: "MongoDB's disk has room again"}
	for {
		wait := measureEvery
		if g.Mongo().nearReserve() {
			wait = measureNearEvery
		}
		if mongodb.Pause(ctx, wait) != nil {
			return
		}
		measuring.Report(ctx, g.Measure(ctx))
		refusing.Report(ctx, g.Room(true))
	}
}

// Measure measures MongoDB's disk once.
func (g *Guard) Measure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	s, err := OfMongo(ctx, g.db, g.opts.Reserve)
	if err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.mongo = s
	return nil
}

// Mongo returns the latest measurement of MongoDB's disk.
func (g *Guard) Mongo() Space {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.mongo
}

// Data measures the data folder's disk.
func (g *Guard) Data() (Space, error) { return OfFolder(g.opts.DataDir, g.opts.Reserve) }

// Room refuses a write to MongoDB for which there is no room. It reads only memory.
func (g *Guard) Room(bulk bool) error {
	switch s := g.Mongo(); {
	case bulk && s.Low():
		return ErrLow
	case s.Room() < s.Reserve/2:
		return ErrCritical
	default:
		return nil
	}
}

// Take sets room aside for bytes that are about to be stored in MongoDB. Uploads can outrun
// both the measurements and MongoDB's own writes to its disk, so they count from this moment.
func (g *Guard) Take(bytes int) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.mongo.Total == 0 {
		return nil
	}
	now, spare := g.opts.Now(), g.mongo.spare()
	if age := now.Sub(g.projectedAt); age >= 2*settleTime {
		g.projected, g.projectedAt = [2]int64{spare, spare}, now
	} else if age >= settleTime {
		g.projected, g.projectedAt = [2]int64{spare, g.projected[0]}, now
	}
	needed := writeCopies * int64(bytes)
	if min(spare, g.projected[0], g.projected[1]) < needed {
		return ErrLow
	}
	g.projected = [2]int64{g.projected[0] - needed, g.projected[1] - needed}
	return nil
}

// MayDelete reports whether so many bytes may be deleted from MongoDB now. MongoDB writes a
// deleted document once more before it frees it, so deleting much at once could fill the disk.
// The first call in each [settleTime] is always allowed, so deleting never stops for good.
func (g *Guard) MayDelete(bytes int64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if now := g.opts.Now(); now.Sub(g.deletingSince) >= settleTime {
		g.deleted, g.deletingSince = 0, now
	} else if g.mongo.Total > 0 && g.deleted+bytes > g.mongo.Room()/deleteShare {
		return false
	}
	g.deleted += bytes
	return true
}

// Compact gives the space that a collection has freed back to a disk that is near its reserve,
// so that other collections can use it. Where MongoDB's user or a router does not allow that, it
// does nothing, and the space stays [Space.Reusable].
func (g *Guard) Compact(ctx context.Context, collection string) {
	if !g.Mongo().nearReserve() {
		return
	}
	// A primary asks for force, though it goes on serving meanwhile.
	if err := g.db.RunCommand(ctx, bson.D{{Key: "compact", Value: collection}, {Key: "force", Value: true}}).Err(); err != nil {
		g.opts.Logger.Debug("a collection was not compacted", "collection", collection, "error", err)
	}
}

// RoomIn refuses a write to a folder that shares its disk with MongoDB or the data folder, when that disk
// is low. MongoDB reports only the size of its disk, so two disks of the same size are assumed to be one.
func (g *Guard) RoomIn(dir string) error {
	// A folder that cannot be measured is not low, and the write itself says what is wrong with it.
	s, _ := OfFolder(dir, g.opts.Reserve)
	if !s.Low() {
		return nil
	}
	if data, _ := g.Data(); s.Total == data.Total || s.Total == g.Mongo().Total {
		return ErrLow
	}
	return nil
}
