package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click/ledger"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// batchBytes is about how much one insert carries.
const batchBytes = 4 << 20

// File is a backup that has been read through and found intact.
type File struct {
	Summary

	file *os.File
	// backedUp has each schema as it was at the backup, and current as it is in this release.
	backedUp, current []mongodb.Schema
}

// Open checks the whole of a backup, and that these schemas can hold it. The caller closes it.
func Open(ctx context.Context, path string, schemas []mongodb.Schema) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("open the backup: %w", err)
	}
	f := &File{file: file, current: schemas}
	found, err := scan(file, func(string, bson.Raw) error { return ctx.Err() })
	if err == nil {
		f.Summary = Summary{TakenAt: found.TakenAt, Documents: found.documents}
		f.backedUp, err = rewind(schemas, found.Schemas)
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() { _ = f.file.Close() }

// rewind cuts each schema back to its version, so that the later steps run on the restored documents.
func rewind(schemas []mongodb.Schema, versions []schemaVersion) ([]mongodb.Schema, error) {
	rewound, at := slices.Clone(schemas), map[string]int{}
	for _, v := range versions {
		if !slices.ContainsFunc(schemas, func(s mongodb.Schema) bool { return s.Name == v.Name && len(s.Steps) >= v.Version }) {
			return nil, fmt.Errorf("the backup is from a newer Hopline (%s is at version %d): upgrade this one", v.Name, v.Version)
		}
		at[v.Name] = max(v.Version, 0)
	}
	for i, schema := range rewound {
		rewound[i].Steps = schema.Steps[:at[schema.Name]]
	}
	return rewound, nil
}

// Restore fills a database that is empty, or in which a restore was interrupted. clearRedis must
// drop whatever Redis holds from any earlier database.
func (f *File) Restore(ctx context.Context, db *mongo.Database, clearRedis func(context.Context) error, now func() time.Time) error {
	return mongodb.WithLease(ctx, db, "restore", func(ctx context.Context) error {
		err := CheckComplete(ctx, db)
		interrupted := errors.Is(err, ErrUnfinished)
		if err == nil {
			err = checkEmpty(ctx, db)
		}
		if err != nil && !interrupted {
			return err
		}
		for _, step := range []func() error{
			// This is done first too, so that a Redis that is down is found before the long part.
			func() error { return clearRedis(ctx) },
			func() error { return record(ctx, db, restoring, now()) },
			func() error { return f.createCollections(ctx, db, interrupted) },
			func() error { return f.load(ctx, db) },
			func() error { return mongodb.Migrate(ctx, db, f.current...) },
			func() error { return ledger.BeginEpoch(ctx, db) },
			func() error { return shortcode.SkipAhead(ctx, db, now().Sub(f.TakenAt)) },
			func() error { return clearRedis(ctx) },
			func() error { return record(ctx, db, manual, f.TakenAt) },
		} {
			if err := step(); err != nil {
				return err
			}
		}
		_, err = db.Collection(stateCollection).DeleteOne(ctx, bson.M{"_id": restoring})
		return fault.Wrap(err, "finish the restore")
	})
}

func checkEmpty(ctx context.Context, db *mongo.Database) error {
	names, err := collections(ctx, db, []string{schemasCollection, leasesCollection})
	if err != nil {
		return err
	}
	for _, name := range names {
		err := db.Collection(name).FindOne(ctx, bson.M{}).Err()
		if err == nil {
			return fmt.Errorf("this installation is not empty (%s has documents), so nothing was changed: "+
				"restore into a new HOPLINE_DATA_DIR, or a new database in HOPLINE_MONGO_URL, before any server starts there", name)
		}
		if !errors.Is(err, mongo.ErrNoDocuments) {
			return fmt.Errorf("read %s: %w", name, err)
		}
	}
	return nil
}

// createCollections keeps the existing empty collections if it can, since they may have been
// sharded for this restore.
func (f *File) createCollections(ctx context.Context, db *mongo.Database, interrupted bool) error {
	if !interrupted {
		if err := mongodb.Migrate(ctx, db, f.backedUp...); !errors.Is(err, mongodb.ErrNewerSchema) {
			return err
		}
	}
	names, err := collections(ctx, db, []string{stateCollection, leasesCollection})
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := db.Collection(name).Drop(ctx); err != nil {
			return fmt.Errorf("drop %s: %w", name, err)
		}
	}
	return mongodb.Migrate(ctx, db, f.backedUp...)
}

func (f *File) load(ctx context.Context, db *mongo.Database) error {
	if _, err := f.file.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("read the backup again, which a pipe does not allow: %w", err)
	}
	var (
		into  string
		batch []bson.Raw
		size  int
	)
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		// A router cuts an ordered batch at every change of shard, and waits for each piece.
		if _, err := db.Collection(into).InsertMany(ctx, batch, options.InsertMany().SetOrdered(false)); err != nil {
			return fmt.Errorf("restore %s: %w", into, err)
		}
		batch, size = batch[:0], 0
		return nil
	}
	_, err := scan(f.file, func(collection string, document bson.Raw) error {
		if collection != into || size >= batchBytes {
			if err := flush(); err != nil {
				return err
			}
		}
		into, batch, size = collection, append(batch, document), size+len(document)
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}
