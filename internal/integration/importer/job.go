package importer

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/disk"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
)

const (
	// claimTerm is how long a killed worker's import waits.
	claimTerm = 12 * time.Second
	// diskWait is how long an import waits after it found the disk low.
	diskWait = 10 * time.Second
	// maxStalls ends an import that fails, or kills its worker, every time.
	maxStalls = 20
)

// errStopped means that the run was cancelled, has given way to another, or is another worker's by now.
var errStopped = errors.New("the run is no longer this worker's")

// Jobs returns "import", which runs the imports that are due, and "import-sweep", which deletes old ones.
func (svc *Service) Jobs() []queue.Job {
	return []queue.Job{queue.Periodic("import", time.Second, svc.work), queue.Periodic("import-sweep", time.Minute, svc.sweep)}
}

// claim returns nil if no import that the account has started is due.
func (svc *Service) claim(ctx context.Context, account string) (*storedImport, error) {
	now, filter := svc.now(), svc.due()
	filter["starter.account"] = account
	s, err := svc.change(ctx, filter, bson.M{
		"$set":   bson.M{"status": Running, "holder": rand.Text(), "dueAt": now.Add(claimTerm)},
		"$inc":   bson.M{"stalls": 1},
		"$unset": bson.M{"waitingUntil": ""},
	})
	if errors.Is(err, mongo.ErrNoDocuments) {
		return nil, nil
	}
	return s, err
}

// hold runs a claimed import, renews the claim meanwhile, and records how the run ended.
// The claim only saves work: a batch gives the same links and outcomes when two workers overlap.
func (svc *Service) hold(ctx context.Context, s *storedImport) {
	running, stop := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for mongodb.Pause(running, claimTerm/4) == nil {
			if _, err := svc.change(running, s.held(), bson.M{"$set": bson.M{"dueAt": svc.now().Add(claimTerm)}}); errors.Is(err, mongo.ErrNoDocuments) {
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

	filter := s.held()
	filter["status"] = Running
	ctx = context.WithoutCancel(ctx)
	if _, err = svc.change(ctx, filter, svc.afterRun(s, err)); errors.Is(err, mongo.ErrNoDocuments) {
		err = svc.eraseIfDisowned(ctx, s)
	}
	if err != nil {
		svc.logger.Warn("the end of an import's run was not recorded", "import", s.ID, "error", err)
	}
}

// eraseIfDisowned deletes a run whose import was deleted or started again. Its last batch may
// have been stored after the rest was deleted.
func (svc *Service) eraseIfDisowned(ctx context.Context, s *storedImport) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	current, err := svc.imports.CountDocuments(ctx, bson.M{"_id": s.ID, "run": s.Run, "status": bson.M{"$ne": hidden}})
	if err != nil || current > 0 {
		return err
	}
	return svc.eraseRun(ctx, s.ID, s.Run)
}

// held matches the import while the claim stands.
func (s *storedImport) held() bson.M { return bson.M{"_id": s.ID, "holder": s.Holder} }

// afterRun returns the update that ends the run, or leaves it for later.
func (svc *Service) afterRun(s *storedImport, err error) bson.M {
	faults, now := fault.All(err), svc.now()
	switch code := fault.CodeOf(err); {
	case err == nil:
		return svc.ending(Done, "")
	case errors.Is(err, errStopped):
		return bson.M{"$set": bson.M{"dueAt": now}, "$inc": bson.M{"stalls": -1}}
	case errors.Is(err, disk.ErrLow):
		return bson.M{"$set": bson.M{"dueAt": now.Add(diskWait)}, "$inc": bson.M{"stalls": -1}}
	case code == fault.RateLimited:
		until := now.Add(max(faults[0].RetryAfter, time.Second))
		return bson.M{"$set": bson.M{"dueAt": until, "waitingUntil": until, "stalls": 0}}
	case code == fault.Internal || code == fault.Unavailable:
		svc.logger.Error("an import will be tried again", "import", s.ID, "error", err)
		return bson.M{"$set": bson.M{"dueAt": now.Add(time.Duration(s.Stalls) * 2 * time.Second)}}
	default:
		messages := make([]string, len(faults))
		for i, f := range faults {
			messages[i] = f.Message
		}
		return svc.ending(Failed, strings.Join(messages, " "))
	}
}
