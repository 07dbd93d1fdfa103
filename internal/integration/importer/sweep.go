package importer

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link/imports"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// eraseStep is how many chunks are deleted in one call to MongoDB.
const eraseStep = 16

// errDeleteDeferred means that the disk is too full for more deletes, which need space too. The sweep finishes them.
var errDeleteDeferred = errors.New("the rest is deleted later")

func (svc *Service) sweep(ctx context.Context) error {
	svc.opts.Disk.Compact(ctx, chunksName)
	return errors.Join(svc.sweepImports(ctx), svc.sweepRuns(ctx))
}

// sweepRuns deletes what the runs before an import's latest have stored, and gives the space back to its account.
func (svc *Service) sweepRuns(ctx context.Context) error {
	return mongodb.Each(ctx, svc.imports, bson.M{"pastRuns.run": bson.M{"$exists": true}}, func(s *storedImport) error {
		for _, past := range s.PastRuns {
			if err := svc.eraseRun(ctx, s.ID, past.Run); err != nil {
				return err
			}
			_, err := svc.update(ctx, bson.M{"_id": s.ID, "pastRuns.run": past.Run},
				bson.M{"$pull": bson.M{"pastRuns": bson.M{"run": past.Run}}, "$inc": bson.M{"bytes": -past.Bytes}}, nil)
			if err != nil {
				return err
			}
		}
		return nil
	}, options.Find().SetProjection(mongodb.Keys("pastRuns")))
}

// eraseRun deletes a run's reports and dry-run links. The links have no timeout, since there may be millions.
func (svc *Service) eraseRun(ctx context.Context, id ID, run int64) error {
	if err := remove(ctx, svc.reports, bson.M{"import": id, "run": run}); err != nil {
		return err
	}
	return imports.ForgetDryRun(ctx, svc.opts.Links, run)
}

// sweepImports deletes the imports whose time is up, and uploads that were abandoned.
func (svc *Service) sweepImports(ctx context.Context) error {
	for {
		// Hiding it first keeps anyone from starting a file that is half gone.
		s, err := svc.update(ctx, bson.M{"expiresAt": bson.M{"$lte": svc.now()}, "status": bson.M{"$nin": active}},
			bson.M{"$set": bson.M{"status": hidden}}, nil)
		if s == nil {
			return err
		}
		if err := svc.erase(ctx, s); errors.Is(err, errDeleteDeferred) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// discard hides an import and begins to erase it. The sweep finishes what is left.
func (svc *Service) discard(ctx context.Context, id ID) error {
	s, err := svc.update(ctx, bson.M{"_id": id}, bson.M{"$set": bson.M{"status": hidden, "holder": "", "expiresAt": svc.now()}}, mongo.ErrNoDocuments)
	if err != nil {
		return err
	}
	if err := svc.erase(ctx, s); err != nil && !errors.Is(err, errDeleteDeferred) {
		svc.opts.Logger.Warn("a deleted import is left to the sweep", "import", id, "error", err)
	}
	return nil
}

// eraseFile shortens the file from its end, so that a later call goes on where this one stopped.
func (svc *Service) eraseFile(ctx context.Context, s *storedImport) error {
	for size := s.Size; size > 0; {
		rest := max((size-1)/chunkSize+1-eraseStep, 0) * chunkSize
		if !svc.opts.Disk.MayDelete(size - rest) {
			return errDeleteDeferred
		}
		var ids []string
		for offset := rest; offset < size; offset += chunkSize {
			ids = append(ids, chunkID(s.ID, offset))
		}
		if err := remove(ctx, svc.chunks, bson.M{"_id": bson.M{"$in": ids}}); err != nil {
			return err
		}
		_, err := svc.update(ctx, bson.M{"_id": s.ID, "size": size}, bson.M{"$inc": bson.M{"size": rest - size, "bytes": rest - size}}, nil)
		if err != nil {
			return err
		}
		size = rest
	}
	return nil
}

// erase deletes all that an import has stored. Its document goes last, so that the sweep can finish after a failure.
func (svc *Service) erase(ctx context.Context, s *storedImport) error {
	if err := svc.eraseFile(ctx, s); err != nil {
		return err
	}
	if s.Run != 0 {
		for _, past := range append(s.PastRuns, pastRun{Run: s.Run}) {
			if err := imports.ForgetDryRun(ctx, svc.opts.Links, past.Run); err != nil {
				return err
			}
		}
		if err := remove(ctx, svc.reports, bson.M{"import": s.ID}); err != nil {
			return err
		}
	}
	// An upload that is still under way may have added to the file meanwhile.
	return remove(ctx, svc.imports, bson.M{"_id": s.ID, "size": 0})
}

func remove(ctx context.Context, from *mongo.Collection, filter bson.M) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := from.DeleteMany(ctx, filter)
	return fault.Wrap(err, "delete from %s", from.Name())
}
