package doctor_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/testenv"
	"hopline/internal/ops/doctor"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

func TestOnlyAnAdminLearnsWhenAnUntrustedProxyWasSeen(t *testing.T) {
	t.Parallel()
	db, err := mongodb.Connect(testenv.MongoURL(t))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Client().Disconnect(context.Background()) })
	clock := testenv.NewClock(time.Now().Truncate(time.Second))
	proxies := doctor.NewProxies(db, clock.Now)
	seenAt := func() time.Time {
		at, err := proxies.UntrustedSeenAt(t.Context(), auth.Caller{ID: "admin", Scopes: []auth.Scope{auth.Admin}})
		require.NoError(t, err)
		return at
	}
	assert.Zero(t, seenAt())

	seen := make(chan time.Time)
	var recording sync.WaitGroup
	t.Cleanup(recording.Wait)
	recording.Go(func() { proxies.Record(t.Context(), seen, testenv.Logger(t)) })
	seen <- clock.Now()
	testenv.Eventually(t, "the time is stored", func() bool { return seenAt().Equal(clock.Now()) })

	_, err = proxies.UntrustedSeenAt(t.Context(), auth.Caller{ID: "key", Workspace: "main", Scopes: []auth.Scope{auth.ReadLinks}})
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	clock.Advance(24 * time.Hour)
	assert.Zero(t, seenAt())
}
