package admission

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Turns lets a limited number of tasks run at once, and fewer of one holder. A holder's further tasks
// wait in a line of its own, so however many it has, they delay another holder by a few turns only.
type Turns struct {
	all  *semaphore.Weighted
	each int64

	mu    sync.Mutex
	lines map[string]*line
}

type line struct {
	turns *semaphore.Weighted
	tasks int
}

// NewTurns returns turns for all tasks at once, and for each of one holder.
func NewTurns(all, each int) *Turns {
	return &Turns{all: semaphore.NewWeighted(int64(all)), each: int64(each), lines: map[string]*line{}}
}

// Wait returns when it is the holder's turn, which lasts until done is called. Its only error is that of ctx.
func (t *Turns) Wait(ctx context.Context, holder string) (done func(), err error) {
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

func (t *Turns) join(holder string) *line {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.lines[holder]
	if own == nil {
		own = &line{turns: semaphore.NewWeighted(t.each)}
		t.lines[holder] = own
	}
	own.tasks++
	return own
}

func (t *Turns) leave(holder string, own *line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if own.tasks--; own.tasks == 0 {
		delete(t.lines, holder)
	}
}
