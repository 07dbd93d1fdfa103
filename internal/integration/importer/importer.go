// Package importer creates and updates a workspace's links from uploaded files, and adds the clicks that they had elsewhere.
//
// An import is an uploaded file, and a run is one pass over it by a worker. The file, the progress and
// each row's outcome are stored in MongoDB, so a killed worker or a wiped Redis loses and repeats nothing.
// A file that is imported twice creates each link or click once. While MongoDB is down or its disk is low, calls
// fail and imports wait. Everything that an import stores counts against the account that uploaded it.
package importer

import (
	"context"
	"log/slog"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// timeout bounds each call to MongoDB, since an upload, a run or a download as a whole has no deadline.
const timeout = 10 * time.Second

// Disk refuses writes for which there is no room, as [disk.Guard] does.
type Disk interface {
	Room(bulk bool) error
	Take(bytes int) error
	MayDelete(bytes int64) bool
	Compact(ctx context.Context, collection string)
	RoomIn(dir string) error
}

// Options are what imports need besides the database. Only Recheck may be left out.
type Options struct {
	Links  *store.Store
	Ledger *ledger.Ledger
	Disk   Disk
	// Recheck verifies the caller's rights again before each batch of a run, and during each download.
	Recheck auth.Recheck
	Now     func() time.Time
	Logger  *slog.Logger
}

// Service runs imports, and authorises each call. It is safe for concurrent use.
type Service struct {
	imports, chunks, reports *mongo.Collection
	opts                     Options
	now                      func() time.Time

	// These limits are fields so that tests can lower them.
	maxFile, maxImports               int64
	batchRows, batchClicks, maxClicks int
}

// New returns a Service. It does no I/O.
func New(db *mongo.Database, opts Options) *Service {
	return &Service{
		imports: db.Collection(importsName), chunks: db.Collection(chunksName), reports: db.Collection(reportsName),
		opts:    opts,
		now:     func() time.Time { return mongodb.Storable(opts.Now()) },
		maxFile: MaxFile, maxImports: maxImports, batchRows: link.MaxBulk, batchClicks: batchClicks, maxClicks: maxClicks,
	}
}
