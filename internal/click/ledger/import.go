package ledger

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// An import keeps no record of its own of which clicks it has added. It compares a file with the links'
// streams, which therefore must be complete: the installation has at most one imported batch in the inbox,
// and folds it before it compares the next. That also leaves most of the fold's time to live clicks.

const (
	// importID names the document beside the fold's state that holds a [lastImport].
	importID = "import"
	// importGap is longer than an import takes to read its next batch.
	importGap = 20 * time.Second
)

// lastImport describes the latest batch of imported clicks.
type lastImport struct {
	Batch bson.ObjectID `bson:"batch"`
	// BusyUntil is when an import that has sent no further batch is taken to have stopped.
	BusyUntil time.Time `bson:"busyUntil,omitempty"`
	// Earliest is the time of the oldest click that has been imported since [Ledger.sweepImported] last began a sweep.
	Earliest int64 `bson:"earliest,omitempty"`
}

func (l *Ledger) lastImport(ctx context.Context) (lastImport, error) {
	return mongodb.FindOne[lastImport](ctx, l.state, bson.M{"_id": importID}, nil)
}

// Import adds the clicks of one file to a workspace's links. It does not authorise, and is not safe for concurrent use.
type Import struct {
	ledger    *Ledger
	workspace auth.WorkspaceID
	dryRun    bool
	earlier   seenClicks
}

// NewImport begins at the file's first click. A dry run adds nothing.
func (l *Ledger) NewImport(workspace auth.WorkspaceID, dryRun bool) *Import {
	return &Import{ledger: l, workspace: workspace, dryRun: dryRun}
}

// Skip passes over the file's next clicks, which an earlier attempt has dealt with.
func (im *Import) Skip(clicks *click.List) { im.earlier.add(clicks) }

// Add puts those of the file's next clicks into the statistics that their links do not have yet, and reports for each
// whether it is new. A click that an earlier attempt at the same run has added is new, and is not added again.
func (im *Import) Add(ctx context.Context, clicks *click.List) (isNew []bool, err error) {
	if len(clicks.Rows) == 0 {
		return nil, nil
	}
	defer im.earlier.add(clicks)
	l := im.ledger
	if im.dryRun {
		isNew, _, err = im.compare(ctx, clicks)
		return isNew, err
	}
	// A move takes all of a link's summaries to be those of clicks in its old workspace.
	for {
		if moving, err := l.Links.Moving(ctx, im.workspace); err != nil {
			return nil, err
		} else if !moving {
			break
		}
		if err := mongodb.Pause(ctx, time.Second); err != nil {
			return nil, err
		}
	}
	err = mongodb.WithLease(ctx, l.db, importLease, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, roundTimeout)
		defer cancel()
		last, err := l.lastImport(ctx)
		if err == nil {
			err = l.foldBatch(ctx, last.Batch)
		}
		if err != nil {
			return err
		}
		missing := *clicks // The two lists share their texts.
		if isNew, missing.Rows, err = im.compare(ctx, clicks); len(missing.Rows) == 0 || err != nil {
			return err
		}
		return l.addImported(ctx, last.Batch, &missing)
	})
	return isNew, err
}

// addImported stores a batch and folds it. It fails if another has followed the previous one, as when the lease was lost.
func (l *Ledger) addImported(ctx context.Context, previous bson.ObjectID, clicks *click.List) error {
	id, earliest := bson.NewObjectID(), int64(0)
	for i := range clicks.Rows {
		earliest = earlier(earliest, clicks.Rows[i].At)
	}
	err := mongodb.Transact(ctx, l.db, func(ctx context.Context) error {
		_, err := l.state.UpdateOne(ctx, bson.M{"_id": importID, "batch": previous},
			bson.M{"$set": bson.M{"batch": id, "busyUntil": l.Now().Add(importGap)}, "$min": bson.M{"earliest": earliest}},
			options.UpdateOne().SetUpsert(true))
		if mongo.IsDuplicateKeyError(err) {
			return errConflict
		} else if err != nil {
			return err
		}
		return l.Inbox.StoreImported(ctx, id, clicks)
	})
	if err != nil {
		return fault.Wrap(err, "add imported clicks")
	}
	return l.foldBatch(ctx, id)
}

// Finish returns once the links' own copies of their totals have the imported clicks.
func (im *Import) Finish(ctx context.Context) error {
	l := im.ledger
	if im.dryRun {
		return nil
	}
	if _, err := l.state.UpdateByID(ctx, importID, bson.M{"$unset": bson.M{"busyUntil": ""}}); err != nil {
		return fault.Wrap(err, "record the end of an import")
	}
	ended := l.Now()
	return mongodb.WithLease(ctx, l.db, rankingLease, func(ctx context.Context) error {
		for {
			if through, behind, err := l.CopiedThrough(ctx); !behind || through.After(ended) {
				return err
			}
			if err := l.copySomeBacklog(ctx); err != nil {
				return err
			}
		}
	})
}

// sweepImported begins a sweep if clicks have been imported that are too old to keep, and reports whether it has.
// A move must wait for that, since it cannot take single clicks out of a day that has expired.
func (l *Ledger) sweepImported(ctx context.Context) (begun bool, err error) {
	last, err := l.lastImport(ctx)
	if last.Earliest == 0 || last.Earliest >= l.KeptFrom() {
		return false, err
	}
	if err = l.foldBatch(ctx, last.Batch); err == nil {
		err = l.beginSweep(ctx)
	}
	if err == nil {
		_, err = l.state.UpdateOne(ctx, bson.M{"_id": importID, "batch": last.Batch}, bson.M{"$unset": bson.M{"earliest": ""}})
	}
	return err == nil, fault.Wrap(err, "remove old imported clicks")
}
