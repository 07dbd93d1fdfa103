package graph

import (
	"context"
	"time"

	"hopline/internal/access"
)

func (r queryResolver) UntrustedProxySeenAt(ctx context.Context) (*time.Time, error) {
	at, err := r.proxies.UntrustedSeenAt(ctx, access.From(ctx))
	return orNull(at), err
}
