// Package backup copies an installation's MongoDB to one file, and back.
//
// A backup is the database at one moment, taken while it serves, without the daily salts. Its file
// is whole or absent. A restore changes nothing until it has checked the whole file and found the
// database empty, and no process uses the database until it has finished. With a store down both
// fail and can be run again, and the schedule does so by itself.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/link/shortcode"
	"hopline/internal/ops/doctor"
	"hopline/internal/platform/disk"
	"hopline/internal/platform/mongodb"
)

const (
	schemasCollection = "schemas"
	leasesCollection  = "leases"
)

// omitted lists the collections whose documents no backup has. With a day's salt, an address could
// be tested against that day's visitors for as long as the file is kept. The rest describe running
// processes, or are in the file's header.
var omitted = []string{"click_salts", "click_servers", doctor.NoticesCollection, leasesCollection, schemasCollection, stateCollection}

// Summary describes a backup.
type Summary struct {
	TakenAt   time.Time
	Documents int64
}

// Service takes backups of one database.
type Service struct {
	db       *mongo.Database
	embedded bool
	now      func() time.Time
}

// New does no I/O. embedded says that Hopline runs this MongoDB, and so may change its settings.
func New(db *mongo.Database, embedded bool, now func() time.Time) *Service {
	return &Service{db: db, embedded: embedded, now: now}
}

// Take writes a backup to a new file, once any other backup of the database has ended.
func (b *Service) Take(ctx context.Context, path string) (taken Summary, err error) {
	err = b.withLease(ctx, func(ctx context.Context) error {
		taken, err = b.take(ctx, path, manual, nil)
		return err
	})
	return taken, err
}

func (b *Service) withLease(ctx context.Context, work func(context.Context) error) error {
	return mongodb.WithLease(ctx, b.db, "backup", work)
}

// take writes a backup and records its time. It calls roomIn, unless that is nil, before each write.
func (b *Service) take(ctx context.Context, path string, how event, roomIn func(dir string) error) (taken Summary, err error) {
	err = createFile(path, func(to io.Writer) error {
		if roomIn != nil {
			to = disk.Writer(to, filepath.Dir(path), roomIn)
		}
		taken, err = b.dump(ctx, to)
		return err
	})
	if err != nil {
		return Summary{}, err
	}
	if err := record(ctx, b.db, how, taken.TakenAt); err != nil {
		return Summary{}, fmt.Errorf("%s is complete, but: %w", path, err)
	}
	return taken, nil
}

func (b *Service) dump(ctx context.Context, to io.Writer) (Summary, error) {
	if err := b.prepare(ctx); err != nil {
		return Summary{}, err
	}
	if b.embedded {
		narrow, err := widenWindow(ctx, b.db)
		if err != nil {
			return Summary{}, err
		}
		defer narrow()
	}
	file, err := newWriter(to)
	if err != nil {
		return Summary{}, err
	}

	takenAt := mongodb.Storable(b.now())
	err = mongodb.Snapshot(ctx, b.db, func(snapshot context.Context) error {
		versions, err := schemaVersions(snapshot, b.db)
		if err != nil {
			return err
		}
		// A snapshot cannot list collections. They are listed after its first query has fixed its time, so
		// none is missed.
		names, err := collections(ctx, b.db, omitted)
		if err != nil {
			return err
		}
		if err := file.encode(kindHeader, header{TakenAt: takenAt, Schemas: versions}); err != nil {
			return err
		}
		for _, name := range names {
			if err := copyOut(snapshot, b.db.Collection(name), file); err != nil {
				return err
			}
		}
		return file.finish()
	})
	return Summary{TakenAt: takenAt, Documents: file.documents}, explainWindow(err)
}

func (b *Service) prepare(ctx context.Context) error {
	if err := CheckComplete(ctx, b.db); err != nil {
		return err
	}
	versions, err := schemaVersions(ctx, b.db)
	if err != nil {
		return err
	}
	if len(versions) == 0 {
		return errors.New("this database holds no Hopline installation: use the server's HOPLINE_DATA_DIR or HOPLINE_MONGO_URL")
	}
	return shortcode.EnsureCompactKey(ctx, b.db)
}

func copyOut(ctx context.Context, from *mongo.Collection, file *writer) error {
	if err := file.encode(kindCollection, section{Name: from.Name()}); err != nil {
		return err
	}
	return mongodb.Each(ctx, from, bson.M{}, func(document *bson.Raw) error { return file.write(kindDocument, *document) })
}

func collections(ctx context.Context, db *mongo.Database, except []string) ([]string, error) {
	names, err := db.ListCollectionNames(ctx, bson.M{"type": "collection"})
	if err != nil {
		return nil, fmt.Errorf("list the collections: %w", err)
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "system.") || slices.Contains(except, name)
	}), nil
}

func schemaVersions(ctx context.Context, db *mongo.Database) ([]schemaVersion, error) {
	return mongodb.FindAll[schemaVersion](ctx, db.Collection(schemasCollection), bson.M{})
}
