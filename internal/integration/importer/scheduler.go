package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

const (
	// pickup is how often a worker looks for an import to run.
	pickup = 500 * time.Millisecond
	// maxRuns is how many imports a worker runs at once, each of another account.
	maxRuns = 3
	// shortestTurn is how long a run goes on before it may have to give way.
	shortestTurn = 2 * time.Second
)

// turn is a run on this worker. Its account is that of whoever started it.
type turn struct {
	account string
	began   time.Time
	stop    context.CancelFunc
}

// turns shares a worker among accounts. It is for one goroutine.
//
// The account that has had the least time goes next. When every place is taken, the newest run
// gives way to it after shortestTurn plus the time that this account has had. So a newcomer starts
// soon, the older runs are never interrupted, and turns grow until each gets past reading its file again.
type turns struct {
	*Service
	// running is in the order in which the runs began.
	running []*turn
	used    map[string]time.Duration
	ended   chan *turn
}

// work returns when it has nothing to run. Until then it looks for more.
func (svc *Service) work(ctx context.Context) error {
	ts := turns{Service: svc, used: map[string]time.Duration{}, ended: make(chan *turn)}
	for {
		started, err := ts.startNext(ctx)
		if started {
			continue
		}
		if len(ts.running) == 0 {
			return err
		}
		select {
		case over := <-ts.ended:
			ts.used[over.account] += svc.now().Sub(over.began)
			ts.running = slices.DeleteFunc(ts.running, func(other *turn) bool { return other == over })
		case <-time.After(pickup):
		}
	}
}

// startNext starts the next account's run, or makes a place for it.
func (ts *turns) startNext(ctx context.Context) (started bool, err error) {
	waiting, err := ts.waiting(ctx)
	if len(waiting) == 0 {
		return false, err
	}
	next := slices.MinFunc(waiting, func(a, b string) int { return cmp.Compare(ts.used[a], ts.used[b]) })
	if len(ts.running) == maxRuns {
		if newest := ts.running[maxRuns-1]; ts.now().Sub(newest.began) >= shortestTurn+ts.used[next] {
			newest.stop()
		}
		return false, nil
	}
	s, err := ts.claim(ctx, next)
	if s == nil {
		return false, err
	}
	running, stop := context.WithCancel(ctx)
	own := &turn{account: next, began: ts.now(), stop: stop}
	ts.running = append(ts.running, own)
	go func() {
		defer stop()
		ts.hold(running, s)
		ts.ended <- own
	}()
	return true, nil
}

// waiting returns the accounts that have an import due and none running here. While the disk is
// low, all imports wait as they are.
func (ts *turns) waiting(ctx context.Context) (accounts []string, err error) {
	if ts.disk.Room(true) != nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := ts.imports.Distinct(ctx, "starter.account", ts.due()).Decode(&accounts); err != nil {
		return nil, fmt.Errorf("look for imports that are due: %w", err)
	}
	return slices.DeleteFunc(accounts, func(account string) bool {
		return slices.ContainsFunc(ts.running, func(t *turn) bool { return t.account == account })
	}), nil
}

func (svc *Service) due() bson.M {
	return bson.M{"status": bson.M{"$in": active}, "dueAt": bson.M{"$lte": svc.now()}}
}
