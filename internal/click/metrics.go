package click

import (
	"context"
	"time"
)

// Stored returns how many clicks this process has put in the inbox. A repeated batch adds none.
func (in *Inbox) Stored() int64 { return in.stored.Load() }

// Lag returns the age of the oldest click that the ledger has not taken yet, or zero if there is none.
func (in *Inbox) Lag(ctx context.Context) (time.Duration, error) {
	oldest, err := in.Oldest(ctx)
	if err != nil || oldest.IsZero() {
		return 0, err
	}
	return max(in.now().Sub(oldest), 0), nil
}

// Lag returns the age of the oldest batch in the spool, or zero if there is none.
func (r *Recorder) Lag() time.Duration {
	batches := r.Spool.Batches()
	if len(batches) == 0 {
		return 0
	}
	return max(r.Now().Sub(batches[0].Time()), 0)
}
