package visit

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

const refundRetryPause = 100 * time.Millisecond

// spentClick is one write of [Store.Spend].
type spentClick struct {
	link     link.ID
	revision int64
	// ticket is random, and never zero.
	ticket int64
}

// refundLater gives back a click whose visitor was not redirected. It keeps trying while MongoDB is away,
// until the process closes its connection.
func (s *Visits) refundLater(ctx context.Context, click spentClick) {
	ctx = context.WithoutCancel(ctx)
	s.refunds.start(click.link, func() {
		for {
			if err := s.refund(ctx, click); !mongodb.Unreachable(err) || errors.Is(err, mongo.ErrClientDisconnected) {
				return
			}
			time.Sleep(refundRetryPause)
		}
	})
}

// refund is harmless to repeat, and right whether the click's write has been stored, is still on its way or was lost.
func (s *Visits) refund(ctx context.Context, click spentClick) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	// The first pass raises the revision, after which the write can no longer match.
	// The second finds a write that was stored just before that.
	for range 2 {
		err := s.RewriteAsInstallation(ctx, []link.ID{click.link}, s.Now(), func(d *store.Document) bool {
			if slices.Contains(d.Tickets, click.ticket) {
				d.Spent, d.Refunded = d.Spent-1, click.ticket
			}
			return d.Refunded != 0 || d.Revision == click.revision
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// refunds tracks the refunds that are under way, so that a visitor who tries again is not refused for their own click.
type refunds struct {
	mu sync.Mutex
	// latest has a channel for each link that is closed when all its refunds so far have ended.
	latest map[link.ID]chan struct{}
}

// start runs refund in the background, after the link's earlier ones.
func (r *refunds) start(id link.ID, refund func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.latest == nil {
		r.latest = map[link.ID]chan struct{}{}
	}
	earlier, done := r.latest[id], make(chan struct{})
	r.latest[id] = done
	go func() {
		if earlier != nil {
			<-earlier
		}
		refund()
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.latest[id] == done {
			delete(r.latest, id)
		}
		close(done)
	}()
}

// await returns once the link's refunds have ended, or ctx has.
func (r *refunds) await(ctx context.Context, id link.ID) error {
	r.mu.Lock()
	done := r.latest[id]
	r.mu.Unlock()
	if done == nil {
		return nil
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
