package ratelimit

import (
	"context"
	"fmt"
	"math"
	"time"

	"hopline/internal/admission"
	"hopline/internal/fault"
)

const (
	// maxWait is how long one request waits in lines, which leaves time to refuse it within a second.
	maxWait = 750 * time.Millisecond
	// minWait lets a request that has used up its wait still take a turn that is free.
	minWait = 20 * time.Millisecond
)

// Line gives requests turns at some work, and refuses one that would wait too long. A request is a
// context from [WithReport]. Any other context waits until it ends.
type Line struct {
	turns   *admission.Turns
	refusal *fault.Error
}

// OwnLine gives each holder that many turns at once. A request's waits in such lines add up, so one
// that needs many turns is refused early. The refusal is RATE_LIMITED, with the message.
func OwnLine(each int, message string) Line {
	return Line{admission.NewTurns(math.MaxInt, each), &fault.Error{Code: fault.RateLimited, Message: message, RetryAfter: time.Second}}
}

// SharedLine is for the turns of the whole server, of which a holder gets each. A wait here is
// caused by others, so it does not shorten the request's later ones. The refusal is UNAVAILABLE.
func SharedLine(all, each int, message string) Line {
	return Line{admission.NewTurns(all, each), &fault.Error{Code: fault.Unavailable, Message: message, RetryAfter: time.Second}}
}

// Wait returns when it is the holder's turn, which lasts until done is called.
func (l Line) Wait(ctx context.Context, holder string) (done func(), err error) {
	waiting, report, began := ctx, reportOf(ctx), time.Now()
	if report != nil {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, max(maxWait-time.Duration(report.waited.Load()), minWait))
		defer cancel()
	}
	done, err = l.turns.Wait(waiting, holder)
	if report != nil && l.refusal.Code == fault.RateLimited {
		report.waited.Add(int64(time.Since(began)))
	}
	switch {
	case err == nil:
		return done, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("wait for a turn: %w", ctx.Err())
	default:
		report.note(Status{}, l.refusal.RetryAfter)
		return nil, l.refusal
	}
}
