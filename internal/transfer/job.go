package transfer

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/fault"
	"hopline/internal/queue"
)

const (
	// pickup is how often a worker looks for an import to run.
	pickup = 500 * time.Millisecond
	// maxRuns is how many imports a worker runs at once, each of another workspace.
	maxRuns = 3
	// claimTerm is how long a killed worker's import waits.
	claimTerm = 12 * time.Second
	// maxStalls ends an import that fails, or kills its worker, every time.
	maxStalls = 20
)

// errStopped means that the run was cancelled, or is another worker's by now.
var errStopped = errors.New("the run is no longer this worker's")

// Jobs returns "import", which runs the imports that are due, and "import-sweep", which deletes old ones.
func (t *Transfers) Jobs() []queue.Job {
	return []queue.Job{queue.Periodic("import", time.Second, t.work), queue.Periodic("import-sweep", time.Minute, t.sweep)}
}

// work returns when it has nothing to run. Until then it looks for more, so a large import holds up no other workspace.
func (t *Transfers) work(ctx context.Context) error {
	running := map[access.WorkspaceID]bool{}
	ended := make(chan access.WorkspaceID)
	for {
		var err error
		if len(running) < maxRuns {
			var s *stored
			if s, err = t.claim(ctx, slices.Collect(maps.Keys(running))); s != nil {
				running[s.Workspace] = true
				go func() {
					t.hold(ctx, s)
					ended <- s.Workspace
				}()
				continue
			}
		}
		if len(running) == 0 {
			return err
		}
		select {
		case workspace := <-ended:
			delete(running, workspace)
		case <-time.After(pickup):
		}
	}
}

// claim returns nil if no import is due outside those workspaces.
func (t *Transfers) claim(ctx context.Context, but []access.WorkspaceID) (*stored, error) {
	now := t.now()
	filter := bson.M{"status": bson.M{"$in": active}, "dueAt": bson.M{"$lte": now}}
	if len(but) > 0 {
		filter["workspace"] = bson.M{"$nin": but}
	}
	s, err := t.change(ctx, filter, bson.M{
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
func (t *Transfers) hold(ctx context.Context, s *stored) {
	running, stop := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for database.Pause(running, claimTerm/4) == nil {
			if _, err := t.change(running, s.held(), bson.M{"$set": bson.M{"dueAt": t.now().Add(claimTerm)}}); errors.Is(err, mongo.ErrNoDocuments) {
				stop()
			}
		}
	})
	err := t.run(running, s)
	if running.Err() != nil && err != nil {
		err = errStopped
	}
	stop()
	renewing.Wait()

	filter := s.held()
	filter["status"] = Running
	if _, err := t.change(context.WithoutCancel(ctx), filter, t.afterRun(s, err)); err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		t.logger.Warn("the end of an import's run was not recorded", "import", s.ID, "error", err)
	}
}

// held matches the import while the claim stands.
func (s *stored) held() bson.M { return bson.M{"_id": s.ID, "holder": s.Holder} }

// afterRun returns the update that ends the run, or leaves it for later.
func (t *Transfers) afterRun(s *stored, err error) bson.M {
	faults, now := fault.All(err), t.now()
	switch code := fault.CodeOf(err); {
	case err == nil:
		return t.ending(Done, "")
	case errors.Is(err, errStopped):
		return bson.M{"$set": bson.M{"dueAt": now}, "$inc": bson.M{"stalls": -1}}
	case code == fault.RateLimited:
		until := now.Add(max(faults[0].RetryAfter, time.Second))
		return bson.M{"$set": bson.M{"dueAt": until, "waitingUntil": until, "stalls": 0}}
	case code == fault.Internal || code == fault.Unavailable:
		t.logger.Error("an import will be tried again", "import", s.ID, "error", err)
		return bson.M{"$set": bson.M{"dueAt": now.Add(time.Duration(s.Stalls) * 2 * time.Second)}}
	default:
		messages := make([]string, len(faults))
		for i, f := range faults {
			messages[i] = f.Message
		}
		return t.ending(Failed, strings.Join(messages, " "))
	}
}
