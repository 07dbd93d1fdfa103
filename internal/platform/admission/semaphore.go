package admission

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// FairSemaphore limits how many tasks run at once, in total and for each holder. A holder's further tasks
// wait in a queue of its own, so however many it has, they delay another holder by only a few turns.
type FairSemaphore struct {
	all  *semaphore.Weighted
	each int64

	mu     sync.Mutex
	queues map[string]*holderQueue
}

type holderQueue struct {
	turns *semaphore.Weighted
	tasks int
}

// NewFairSemaphore returns a semaphore that runs all tasks at once in total, and each for one holder.
func NewFairSemaphore(all, each int) *FairSemaphore {
	return &FairSemaphore{all: semaphore.NewWeighted(int64(all)), each: int64(each), queues: map[string]*holderQueue{}}
}

// Wait returns when it is the holder's turn, which lasts until done is called. Its only error is
// that of ctx.
func (t *FairSemaphore) Wait(ctx context.Context, holder string) (done func(), err error) {
	own := t.join(holder)
	if err := own.turns.Acquire(ctx, 1); err != nil {
		t.leave(holder, own)
		return nil, err
	}
	if err := t.all.Acquire(ctx, 1); err != nil {
		own.turns.Release(1)
		t.leave(holder, own)
		return nil, err
	}
	return func() {
		t.all.Release(1)
		own.turns.Release(1)
		t.leave(holder, own)
	}, nil
}

func (t *FairSemaphore) join(holder string) *holderQueue {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.queues[holder]
	if own == nil {
		own = &holderQueue{turns: semaphore.NewWeighted(t.each)}
		t.queues[holder] = own
	}
	own.tasks++
	return own
}

func (t *FairSemaphore) leave(holder string, own *holderQueue) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if own.tasks--; own.tasks == 0 {
		delete(t.queues, holder)
	}
}
