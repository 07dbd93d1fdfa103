package lookup

import (
	"context"
	"log/slog"
)

// outage logs when something tried several times a second begins to fail, and when it recovers.
type outage struct {
	log          *slog.Logger
	began, ended string
	failing      bool
}

func (o *outage) report(ctx context.Context, err error) {
	if ctx.Err() != nil || o.failing == (err != nil) {
		return
	}
	o.failing = err != nil
	if o.failing {
		o.log.WarnContext(ctx, o.began, "error", err)
	} else {
		o.log.InfoContext(ctx, o.ended)
	}
}
