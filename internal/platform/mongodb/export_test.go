package mongodb

import (
	"context"
	"time"
)

// AgeLease makes it look as if the holder had been paused for longer than its lease lasts.
func AgeLease(ctx context.Context) {
	ctx.(leaseContext).lease.takenAt.Store(new(time.Now().Add(-leaseTerm - time.Second)))
}
