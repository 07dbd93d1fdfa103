package graph

import (
	"context"
	"time"

	"hopline/internal/auth"
)

func (r queryResolver) UntrustedProxySeenAt(ctx context.Context) (*time.Time, error) {
	at, err := r.opts.Proxies.UntrustedSeenAt(ctx, auth.From(ctx))
	return orNull(at), err
}
