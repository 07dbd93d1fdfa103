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
	// minTimeSlice is the least time that a run gets before it can be preempted.
	minTimeSlice = 2 * time.Second
)

// activeRun is a run on this worker. account is that of the caller who started it.
type activeRun struct {
	account string
	began   time.Time
	stop    context.CancelFunc
}

// scheduler shares a worker fairly among accounts. It is not safe for concurrent use.
//
// The account that has used the least time goes next. If maxRuns are running, the newest run is preempted after
// minTimeSlice plus the time that the waiting account has used. So a new account starts soon, older runs are
// never interrupted, and slices grow until each is long enough to skip the finished rows and make progress.
type scheduler struct {
	*Service
	// running is in the order in which the runs began.
	running []*activeRun
	used    map[string]time.Duration
	ended   chan *activeRun
}

// work returns when it has nothing to run. Until then it looks for more.
func (svc *Service) work(ctx context.Context) error {
	sched := scheduler{Service: svc, used: map[string]time.Duration{}, ended: make(chan *activeRun)}
	for {
		started, err := sched.startNext(ctx)
		if started {
			continue
		}
		if len(sched.running) == 0 {
			return err
		}
		select {
		case over := <-sched.ended:
			sched.used[over.account] += svc.now().Sub(over.began)
			sched.running = slices.DeleteFunc(sched.running, func(other *activeRun) bool { return other == over })
		case <-time.After(pickup):
		}
	}
}

// startNext starts the next account's run. If maxRuns are running, it may preempt the newest one instead.
func (sched *scheduler) startNext(ctx context.Context) (started bool, err error) {
	waiting, err := sched.waiting(ctx)
	if len(waiting) == 0 {
		return false, err
	}
	next := slices.MinFunc(waiting, func(a, b string) int { return cmp.Compare(sched.used[a], sched.used[b]) })
	if len(sched.running) == maxRuns {
		if newest := sched.running[maxRuns-1]; sched.now().Sub(newest.began) >= minTimeSlice+sched.used[next] {
			newest.stop()
		}
		return false, nil
	}
	s, err := sched.claim(ctx, next)
	if s == nil {
		return false, err
	}
	running, stop := context.WithCancel(ctx)
	own := &activeRun{account: next, began: sched.now(), stop: stop}
	sched.running = append(sched.running, own)
	go func() {
		defer stop()
		sched.runClaimed(running, s)
		sched.ended <- own
	}()
	return true, nil
}

// waiting returns the accounts that have an import due and none running here. While the disk is
// low, all imports wait as they are.
func (sched *scheduler) waiting(ctx context.Context) (accounts []string, err error) {
	if sched.opts.Disk.Room(true) != nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := sched.imports.Distinct(ctx, "starter.account", sched.due()).Decode(&accounts); err != nil {
		return nil, fmt.Errorf("look for imports that are due: %w", err)
	}
	return slices.DeleteFunc(accounts, func(account string) bool {
		return slices.ContainsFunc(sched.running, func(t *activeRun) bool { return t.account == account })
	}), nil
}

func (svc *Service) due() bson.M {
	return bson.M{"status": bson.M{"$in": active}, "dueAt": bson.M{"$lte": svc.now()}}
}
