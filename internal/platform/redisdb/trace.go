package redisdb

import (
	"context"
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"

	"hopline/internal/platform/telemetry/span"
)

// Trace gives each of the client's calls in a trace a span, with the command's name and neither keys nor values.
func Trace(client *redis.Client) { client.AddHook(tracing{}) }

type tracing struct{}

func (tracing) DialHook(next redis.DialHook) redis.DialHook { return next }

func (tracing) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if !span.Of(ctx).Recording() {
			return next(ctx, cmd)
		}
		return traced(ctx, strings.ToUpper(cmd.Name()), func(ctx context.Context) error { return next(ctx, cmd) })
	}
}

func (tracing) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		return traced(ctx, "PIPELINE", func(ctx context.Context) error { return next(ctx, cmds) })
	}
}

func traced(ctx context.Context, operation string, call func(context.Context) error) error {
	ctx, step := span.Call(ctx, operation)
	step.Set("db.system.name", "redis")
	step.Set("db.operation.name", operation)
	err := call(ctx)
	if errors.Is(err, redis.Nil) || redis.HasErrorPrefix(err, "NOSCRIPT") {
		step.End(nil) // Both are ordinary answers.
	} else {
		step.End(err)
	}
	return err
}
