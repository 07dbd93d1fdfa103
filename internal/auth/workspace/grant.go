package workspace

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/memo"
)

const (
	// grantTTL is how long a server caches a caller's rights.
	grantTTL = time.Second
	// maxGrants bounds the memory that busy callers take.
	maxGrants = 20_000
)

// grant is a caller's rights at the time when they were read.
type grant struct {
	caller auth.Caller
	// expiresAt is a key's expiry, which is checked on every request.
	expiresAt *time.Time
}

// grantCache saves reading a caller's rights on each request. It does not cache errors.
type grantCache struct {
	grants *memo.Cache[grant]
	// generation is part of every key, so that a read which began before a change is not used after it.
	generation atomic.Uint64
}

func newGrantCache() *grantCache {
	return &grantCache{grants: memo.New(memo.Options[grant]{Size: maxGrants, TTL: grantTTL})}
}

// get returns the cached grant, or reads it once for all the requests that wait for it. Cancelling
// one of them does not cancel the read. holder stands for a user or a key.
func (c *grantCache) get(ctx context.Context, holder string, workspace auth.WorkspaceID, read func(context.Context) (grant, error)) (grant, error) {
	key := fmt.Sprintf("%d %q %q", c.generation.Load(), holder, workspace)
	return c.grants.Load(ctx, key, func(ctx context.Context) (grant, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dbTimeout)
		defer cancel()
		return read(ctx)
	})
}

func (c *grantCache) invalidate() { c.generation.Add(1) }
