package graph

import (
	"context"
	"time"

	"hopline/internal/auth"
)

func (r queryResolver) UntrustedProxySeenAt(ctx context.Context) (*time.Time, error) {
	at, err := r.proxies.UntrustedSeenAt(ctx, auth.From(ctx))
	return orNull(at), err
}
