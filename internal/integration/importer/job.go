package importer

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/platform/disk"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

const (
	// claimTTL is how long a claim lasts unless it is renewed, and so how long a crashed worker's import waits.
	claimTTL = 12 * time.Second
	// diskWait is how long an import waits after it found the disk low.
	diskWait = 10 * time.Second
	// maxStalls is how many attempts without progress fail an import, such as one that always crashes its worker.
	maxStalls = 20
)

// errStopped means that the run was cancelled, was preempted by the scheduler, or was claimed by another worker.
var errStopped = errors.New("the run is no longer this worker's")

// Jobs returns "import", which runs the imports that are due, and "import-sweep", which deletes old ones.
func (svc *Service) Jobs() []queue.Job {
	return []queue.Job{
		queue.Periodic("import", time.Second, svc.work, wake.Topic{Collection: importsName}),
		queue.Periodic("import-sweep", time.Minute, svc.sweep),
	}
}

// claim returns nil if no import that the account has started is due.
func (svc *Service) claim(ctx context.Context, account string) (*storedImport, error) {
	now, filter := svc.now(), svc.due()
	filter["starter.account"] = account
	return svc.update(ctx, filter, bson.M{
		"$set":   bson.M{"status": Running, "holder": rand.Text(), "dueAt": now.Add(claimTTL)},
		"$inc":   bson.M{"stalls": 1},
		"$unset": bson.M{"waitingUntil": ""},
	}, nil)
}

// runClaimed runs a claimed import, renews the claim meanwhile, and records how the run ended. The
// claim only avoids duplicate work: a batch gives the same links and outcomes if two workers overlap.
func (svc *Service) runClaimed(ctx context.Context, s *storedImport) {
	running, stop := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for mongodb.Pause(running, claimTTL/4) == nil {
			if _, err := svc.update(running, s.claimFilter(), bson.M{"$set": bson.M{"dueAt": svc.now().Add(claimTTL)}}, errStopped); errors.Is(err, errStopped) {
				stop()
			}
		}
	})
	err := svc.run(running, s)
	if running.Err() != nil && err != nil {
		err = errStopped
	}
	stop()
	renewing.Wait()

	filter := s.claimFilter()
	filter["status"] = Running
	ctx = context.WithoutCancel(ctx)
	if _, err = svc.update(ctx, filter, svc.afterRun(s, err), errStopped); errors.Is(err, errStopped) {
		err = svc.eraseIfSuperseded(ctx, s)
	}
	if err != nil {
		svc.opts.Logger.Warn("the end of an import's run was not recorded", "import", s.ID, "error", err)
	}
}

// eraseIfSuperseded deletes a run whose import was deleted or started again. Its last batch may
// have been stored after the rest was deleted.
func (svc *Service) eraseIfSuperseded(ctx context.Context, s *storedImport) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	current, err := svc.imports.CountDocuments(ctx, bson.M{"_id": s.ID, "run": s.Run, "status": bson.M{"$ne": hidden}})
	if err != nil || current > 0 {
		return err
	}
	return svc.eraseRun(ctx, s.ID, s.Run)
}

// claimFilter matches the import only while this worker's claim is the current one.
func (s *storedImport) claimFilter() bson.M { return bson.M{"_id": s.ID, "holder": s.Holder} }

// afterRun returns the update that finishes the run, or schedules it to continue later, depending on err.
func (svc *Service) afterRun(s *storedImport, err error) bson.M {
	faults, now := fault.All(err), svc.now()
	switch code := fault.CodeOf(err); {
	case err == nil:
		return svc.finishUpdate(Done)
	case errors.Is(err, errStopped):
		return bson.M{"$set": bson.M{"dueAt": now}, "$inc": bson.M{"stalls": -1}}
	case errors.Is(err, disk.ErrLow):
		return bson.M{"$set": bson.M{"dueAt": now.Add(diskWait)}, "$inc": bson.M{"stalls": -1}}
	case code == fault.RateLimited:
		until := now.Add(max(faults[0].RetryAfter, time.Second))
		return bson.M{"$set": bson.M{"dueAt": until, "waitingUntil": until, "stalls": 0}}
	case code == fault.Internal || code == fault.Unavailable:
		svc.opts.Logger.Error("an import will be tried again", "import", s.ID, "error", err)
		return bson.M{"$set": bson.M{"dueAt": now.Add(time.Duration(s.Stalls) * 2 * time.Second)}}
	default:
		return svc.finishUpdate(Failed, faults...)
	}
}
