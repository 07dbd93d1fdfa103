package doctor_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/doctor"
	"hopline/internal/fault"
	"hopline/internal/testenv"
)

func TestOnlyAnAdminLearnsWhenAnUntrustedProxyWasSeen(t *testing.T) {
	t.Parallel()
	db, err := database.Connect(testenv.MongoURL(t))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Client().Disconnect(context.Background()) })
	clock := testenv.NewClock(time.Now().Truncate(time.Second))
	proxies := doctor.NewProxies(db, clock.Now)
	seenAt := func() time.Time {
		at, err := proxies.UntrustedSeenAt(t.Context(), access.Caller{ID: "admin", Scopes: []access.Scope{access.Admin}})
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

	_, err = proxies.UntrustedSeenAt(t.Context(), access.Caller{ID: "key", Workspace: "main", Scopes: []access.Scope{access.ReadLinks}})
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	clock.Advance(24 * time.Hour)
	assert.Zero(t, seenAt())
}
