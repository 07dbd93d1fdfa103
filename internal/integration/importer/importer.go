// Package importer creates and updates a workspace's links from uploaded files.
//
// An import's file, progress and outcomes live in MongoDB, so a killed worker or a wiped Redis
// loses and repeats nothing. Every row ends with an outcome, and a file imported twice makes each
// link once. With MongoDB down, or its disk low, calls fail and imports wait. All that an import stores
// counts against the account that uploaded it.
package importer

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// timeout bounds each call to MongoDB, since a stream as a whole has no deadline.
const timeout = 10 * time.Second

// Disk refuses writes for which there is no room, as [disk.Guard] does.
type Disk interface {
	Room(bulk bool) error
	Take(bytes int) error
	MayDelete(bytes int64) bool
	Compact(ctx context.Context, collection string)
	RoomIn(dir string) error
}

type unlimitedDisk struct{}

func (unlimitedDisk) Room(bool) error                 { return nil }
func (unlimitedDisk) Take(int) error                  { return nil }
func (unlimitedDisk) MayDelete(int64) bool            { return true }
func (unlimitedDisk) Compact(context.Context, string) {}
func (unlimitedDisk) RoomIn(string) error             { return nil }

// Options are what imports need besides the database. Only Disk and Recheck may be left out.
type Options struct {
	Links *link.Store
	Disk  Disk
	// Recheck is asked before each batch of an import, and during each download.
	Recheck auth.Recheck
	Now     func() time.Time
	Logger  *slog.Logger
}

// Service runs imports, and authorises each call. It is safe for concurrent use.
type Service struct {
	imports, pieces, reports *mongo.Collection
	links                    *link.Store
	disk                     Disk
	recheck                  auth.Recheck
	now                      func() time.Time
	logger                   *slog.Logger

	// Tests make these small.
	maxFile, maxKept int64
	batchRows        int
}

// New does no I/O.
func New(db *mongo.Database, opts Options) *Service {
	return &Service{
		imports: db.Collection(importsName), pieces: db.Collection(piecesName), reports: db.Collection(reportsName),
		links: opts.Links, recheck: opts.Recheck, logger: opts.Logger,
		disk:    cmp.Or[Disk](opts.Disk, unlimitedDisk{}),
		now:     func() time.Time { return mongodb.Storable(opts.Now()) },
		maxFile: MaxFile, maxKept: maxKept, batchRows: link.MaxBulk,
	}
}
