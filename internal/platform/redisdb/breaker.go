package redisdb

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
)

// ErrDown is the error of a call that was not sent, because the last few got no answer.
var ErrDown = errors.New("redis is not answering")

const (
	failuresToOpen = 3
	// openFor is how long calls are refused before one is let through to try again.
	openFor = 500 * time.Millisecond
)

// breaker is a hook that spares callers the wait for a Redis that has stopped answering.
type breaker struct {
	circuit *gobreaker.TwoStepCircuitBreaker[struct{}]
}

func newBreaker() breaker {
	return breaker{gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:      openFor,
		ReadyToTrip:  func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToOpen },
		IsSuccessful: answered,
		IsExcluded:   func(err error) bool { return errors.Is(err, context.Canceled) },
	})}
}

// answered reports whether Redis replied, even if only with an error or "no such key".
func answered(err error) bool {
	_, reply := errors.AsType[redis.Error](err)
	return err == nil || reply
}

func (b breaker) DialHook(next redis.DialHook) redis.DialHook { return next }

func (b breaker) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return b.guard(ctx, func(ctx context.Context) error { return next(ctx, cmd) })
	}
}

func (b breaker) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		err := b.guard(ctx, func(ctx context.Context) error { return next(ctx, cmds) })
		if errors.Is(err, ErrDown) {
			for _, cmd := range cmds {
				cmd.SetErr(err)
			}
		}
		return err
	}
}

// allowedKey marks the context of a call that the breaker has let through. A new connection's
// handshake passes through the hooks too, and refusing it would fail every trial call for ever.
type allowedKey struct{}

func (b breaker) guard(ctx context.Context, call func(context.Context) error) error {
	if ctx.Value(allowedKey{}) != nil {
		return call(ctx)
	}
	if err := ctx.Err(); err != nil {
		return err // The caller was out of time already, which says nothing about Redis.
	}
	report, err := b.circuit.Allow()
	if err != nil {
		return ErrDown
	}
	err = call(context.WithValue(ctx, allowedKey{}, true))
	report(err)
	return err
}
