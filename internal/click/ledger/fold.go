package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

const (
	pollEvery = 200 * time.Millisecond
	// untilNextBatch is the wait for a round when there is nothing to fold.
	untilNextBatch = time.Duration(math.MaxInt64)
	// A round's cost depends on its links and hardly on its clicks, so resting between rounds makes each
	// click cheaper. The rest is restFactor times the round's duration, up to longestRest.
	restFactor  = 8
	longestRest = 8 * time.Second
	// idleAfter ends a rest early: if no new batch has begun for this long, waiting would gather no more clicks.
	idleAfter = 3 * time.Second
	// roundTimeout frees a worker from a frozen connection. The round then goes on where it stopped.
	roundTimeout = 2 * time.Minute
	roundBatches = 1000
	stateID      = "round"
)

// errConflict means that another worker made the change first. Trying again is always safe.
var errConflict = errors.New("another worker made this change first")

// round is the fold's only state document. It lists all of a round's work before any is done,
// so a worker that takes over an unfinished round makes the same writes.
type round struct {
	Number  int64           `bson:"number"`
	Batches []bson.ObjectID `bson:"batches,omitempty"`
	Cuts    []tailCut       `bson:"orders,omitempty"`
	Sizes   Sizes           `bson:"sizes"`
	Done    bool            `bson:"done"`
	// RestUntil is when the next round of clicks may start.
	RestUntil time.Time `bson:"restUntil"`
}

// tailCut asks a round to move a stream's tail into a chunk. Only a round may change a tail.
type tailCut struct {
	Stream    Stream           `bson:"stream"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	// Erase also marks the head as erased.
	Erase bool `bson:"erase,omitempty"`
}

// Run folds batches as they arrive, until ctx ends. Any number of workers may run it.
func (l *Ledger) Run(ctx context.Context, changes *wake.Stream) {
	changed := changes.Subscribe(click.Batches, Rounds)
	outage := mongodb.Outage{Log: l.Logger, Began: "cannot fold clicks for now", Ended: "folding clicks again"}
	for ctx.Err() == nil {
		wait, err := l.foldIfDue(ctx)
		outage.Report(ctx, err)
		switch {
		case err != nil:
			_ = mongodb.Pause(ctx, time.Second)
		case wait == untilNextBatch:
			_ = changed.Wait(ctx, pollEvery, wake.SlowPoll)
		default:
			_ = mongodb.Pause(ctx, wait)
		}
	}
}

func (l *Ledger) foldIfDue(ctx context.Context) (wait time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	if wait, err = l.untilDue(ctx); wait > 0 || err != nil {
		return wait, err
	}
	return 0, mongodb.WithLease(ctx, l.db, foldLease, func(ctx context.Context) error {
		// Another worker may have run the round while this one waited for the lease.
		if wait, err := l.untilDue(ctx); wait > 0 || err != nil {
			return err
		}
		_, err := l.foldNext(ctx)
		return err
	})
}

func (l *Ledger) untilDue(ctx context.Context) (time.Duration, error) {
	last, err := l.lastRound(ctx)
	if err != nil || !last.Done {
		return 0, err
	}
	newest, err := l.Inbox.NewestPending(ctx)
	if newest.IsZero() {
		return untilNextBatch, err
	}
	// A longer rest was set by a worker whose clock is ahead.
	if rest := time.Until(last.RestUntil); rest <= longestRest {
		return max(0, min(rest, idleAfter-l.Now().Sub(newest))), nil
	}
	return 0, nil
}

// Fold folds every batch that waits, without resting.
func (l *Ledger) Fold(ctx context.Context) error {
	return mongodb.WithLease(ctx, l.db, foldLease, func(ctx context.Context) error {
		for {
			if folded, err := l.foldNext(ctx); !folded || err != nil {
				return err
			}
		}
	})
}

// foldNext finishes the round under way, or else runs a new one if there are clicks for it.
func (l *Ledger) foldNext(ctx context.Context) (bool, error) {
	last, err := l.lastRound(ctx)
	if err != nil {
		return false, err
	}
	if !last.Done {
		return true, l.finish(ctx, last, false)
	}
	// The last round marked its batches before it was done, so none of them is in this list.
	waiting, err := l.Inbox.Pending(ctx, roundBatches)
	if err != nil || len(waiting) == 0 {
		return false, err
	}
	next, clicks := round{Number: last.Number + 1, Sizes: l.Sizes}, 0
	for _, batch := range waiting {
		if clicks += batch.Count; clicks > l.Sizes.Round && len(next.Batches) > 0 {
			break
		}
		next.Batches = append(next.Batches, batch.ID)
	}
	if err := l.claim(ctx, next); err != nil {
		return false, err
	}
	keepingUp := len(next.Batches) == len(waiting) && len(waiting) < roundBatches
	return true, l.finish(ctx, next, keepingUp)
}

// runCuts finishes the round under way, and then runs one that only cuts these tails.
func (l *Ledger) runCuts(ctx context.Context, cuts []tailCut) error {
	return mongodb.WithLease(ctx, l.db, foldLease, func(ctx context.Context) error {
		last, err := l.lastRound(ctx)
		if err == nil && !last.Done {
			err = l.finish(ctx, last, false)
		}
		if err != nil {
			return err
		}
		next := round{Number: last.Number + 1, Sizes: l.Sizes, Cuts: cuts}
		if err := l.claim(ctx, next); err != nil {
			return err
		}
		return l.finish(ctx, next, false)
	})
}

func (l *Ledger) lastRound(ctx context.Context) (round, error) {
	var last round
	err := l.state.FindOne(ctx, bson.M{"_id": stateID}).Decode(&last)
	if errors.Is(err, mongo.ErrNoDocuments) {
		return round{Done: true}, nil
	}
	if err != nil {
		return last, fmt.Errorf("read the fold's state: %w", err)
	}
	return last, nil
}

// claim starts a round, provided that the one before it is still the last.
func (l *Ledger) claim(ctx context.Context, r round) error {
	_, err := l.state.ReplaceOne(ctx, bson.M{"_id": stateID, "number": r.Number - 1, "done": true}, r,
		options.Replace().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		err = errConflict
	}
	if err != nil {
		return fmt.Errorf("claim round %d: %w", r.Number, err)
	}
	return nil
}

func (l *Ledger) finish(ctx context.Context, r round, rest bool) error {
	started := time.Now()
	clicks, err := l.Inbox.Load(ctx, r.Batches)
	if err == nil {
		err = l.apply(ctx, r, clicks)
	}
	// The batches are marked only after the whole round is applied, so one marked batch shows that it was.
	if err == nil || errors.Is(err, click.ErrFolded) {
		err = l.Inbox.MarkFolded(ctx, r.Batches)
	}
	if err == nil {
		done := round{Number: r.Number, Done: true, RestUntil: time.Now()}
		if rest {
			done.RestUntil = done.RestUntil.Add(min(restFactor*time.Since(started), longestRest))
		}
		_, err = l.state.ReplaceOne(ctx, bson.M{"_id": stateID, "number": r.Number}, done)
	}
	if err != nil {
		return fmt.Errorf("round %d: %w", r.Number, err)
	}
	return nil
}
