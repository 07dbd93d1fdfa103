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
	// trustFor is how long a server acts on rights that it has read.
	trustFor = time.Second
	// maxGrants bounds the memory that busy callers take.
	maxGrants = 20_000
)

// grant is a caller's rights as they were read.
type grant struct {
	caller auth.Caller
	// expiresAt is a key's expiry, which is checked on every request.
	expiresAt *time.Time
}

// grantCache spares a busy caller a read on each request. It keeps no refusal.
type grantCache struct {
	grants *memo.Cache[grant]
	// era is part of every key, so that a read which began before a change is not used after it.
	era atomic.Uint64
}

func newGrantCache() *grantCache {
	return &grantCache{grants: memo.New(memo.Options[grant]{Size: maxGrants, Life: trustFor})}
}

// get reads once for all the requests that wait, so the read does not end with the first of them.
// holder is a user's id or a key's hash.
func (c *grantCache) get(ctx context.Context, holder string, workspace auth.WorkspaceID, read func(context.Context) (grant, error)) (grant, error) {
	key := fmt.Sprintf("%d %q %q", c.era.Load(), holder, workspace)
	return c.grants.Load(ctx, key, func(ctx context.Context) (grant, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		return read(ctx)
	})
}

func (c *grantCache) forget() { c.era.Add(1) }
