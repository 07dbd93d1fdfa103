package visit

import (
	"context"
	"errors"
	"slices"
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

// refundLater gives back, in the background and after the link's earlier refunds, a click whose visitor was not
// redirected. It keeps trying while MongoDB is away, until the process closes its connection.
func (s *Visits) refundLater(ctx context.Context, click spentClick) {
	ctx, done := context.WithoutCancel(ctx), make(chan struct{})
	earlier, waits := s.refunds.Swap(click.link, done)
	go func() {
		defer close(done)
		defer s.refunds.CompareAndDelete(click.link, done)
		if waits {
			<-earlier.(chan struct{})
		}
		for {
			if err := s.refund(ctx, click); !mongodb.Unreachable(err) || errors.Is(err, mongo.ErrClientDisconnected) {
				return
			}
			time.Sleep(refundRetryPause)
		}
	}()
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

// awaitRefunds returns once the link's refunds have ended, so that a visitor who tries again is not refused for their own click.
func (s *Visits) awaitRefunds(ctx context.Context, id link.ID) error {
	done, running := s.refunds.Load(id)
	if !running {
		return nil
	}
	select {
	case <-done.(chan struct{}):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
