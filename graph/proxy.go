package graph

import (
	"context"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) UntrustedProxySeenAt(ctx context.Context) (*time.Time, error) {
	at, err := r.opts.Proxies.UntrustedSeenAt(ctx, auth.From(ctx))
	return ptr.OrNil(at), err
}
