package account

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"hopline/internal/access"
)

const (
	// trustFor is how long a server acts on rights that it has read.
	trustFor = time.Second
	// maxGrants bounds the memory that busy callers take.
	maxGrants = 20_000
)

// grant is a caller's rights as they were read.
type grant struct {
	caller access.Caller
	// expiresAt is a key's expiry, which is checked on every request.
	expiresAt *time.Time
}

// grantCache spares a busy caller a read on each request. It keeps no refusal.
type grantCache struct {
	grants *otter.Cache[grantKey, grant]
	// era is part of every key, so that a read which began before a change is not used after it.
	era atomic.Uint64
}

type grantKey struct {
	era uint64
	// holder is a user's id or a key's hash.
	holder    string
	workspace access.WorkspaceID
}

func newGrantCache() *grantCache {
	return &grantCache{grants: otter.Must(&otter.Options[grantKey, grant]{
		MaximumSize:      maxGrants,
		ExpiryCalculator: otter.ExpiryWriting[grantKey, grant](trustFor),
	})}
}

// get reads once for all the requests that wait, so the read does not end with the first of them.
func (c *grantCache) get(ctx context.Context, holder string, workspace access.WorkspaceID, read func(context.Context) (grant, error)) (grant, error) {
	key := grantKey{era: c.era.Load(), holder: holder, workspace: workspace}
	return c.grants.Get(ctx, key, otter.LoaderFunc[grantKey, grant](func(ctx context.Context, _ grantKey) (grant, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		return read(ctx)
	}))
}

func (c *grantCache) forget() { c.era.Add(1) }
