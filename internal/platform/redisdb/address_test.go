package redisdb_test

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/redisdb"
)

func TestClientsFollowASentinelFailover(t *testing.T) {
	t.Parallel()
	group := testenv.Sentinels(t)
	retrying, err := redisdb.ConnectRetrying(group.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = retrying.Close() })
	clients := []*redis.Client{connect(t, group.URL), retrying}
	writesTo := func(client *redis.Client) (runID string) {
		testenv.Eventually(t, "the client writes to a primary", func() bool {
			if client.Incr(t.Context(), "writes").Err() != nil {
				return false
			}
			_, instance, err := redisdb.Read(t.Context(), client, "writes")
			runID = instance.RunID
			return err == nil
		})
		return runID
	}
	before := []string{writesTo(clients[0]), writesTo(clients[1])}

	primary, err := group.Primary(t.Context())
	require.NoError(t, err)
	primary.Kill()

	for i, client := range clients {
		assert.NotEqual(t, before[i], writesTo(client))
	}
}

func TestASentinelURLMustNameItsPrimaryAndUseNoReplica(t *testing.T) {
	t.Parallel()
	const base = "redis://:hunter2@one.example.com:26379/1?addr=two.example.com:26379&password=hunter2&master_name="
	require.NoError(t, redisdb.CheckURL(base+"main"))
	for rest, complaint := range map[string]string{
		"":                           "master_name is empty",
		"main&replica_only=true":     "only the primary",
		"main&route_randomly=true":   "only the primary",
		"main&route_by_latency=true": "only the primary",
		"main&addr=three":            "addr",
	} {
		err := redisdb.CheckURL(base + rest)
		require.ErrorContains(t, err, complaint)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
