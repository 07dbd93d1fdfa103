package redisdb_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/redisdb"
)

func connect(t *testing.T, url string) *redis.Client {
	t.Helper()
	client, err := redisdb.Connect(url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func awaitAnswer(t *testing.T, client *redis.Client) {
	t.Helper()
	testenv.Eventually(t, "Redis answers", func() bool { return client.Ping(t.Context()).Err() == nil })
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"redis://:hunter2@local host", "http://:hunter2@localhost", "redis://:hunter2@localhost/first"} {
		_, err := redisdb.Connect(url)
		require.ErrorContains(t, err, "Redis URL")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestCallsAreRefusedDuringAnOutageAndWorkAfterIt(t *testing.T) {
	t.Parallel()
	outages := map[string]struct{ begin, end func(*testenv.RedisServer) }{
		"dead":   {(*testenv.RedisServer).Kill, (*testenv.RedisServer).Start},
		"frozen": {(*testenv.RedisServer).Freeze, (*testenv.RedisServer).Thaw},
	}
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testenv.Redis(t)
			outage.begin(server)
			client := connect(t, server.URL)

			testenv.Eventually(t, "a pipeline and its commands are refused", func() bool {
				ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
				defer cancel()
				pipe := client.Pipeline()
				get := pipe.Get(ctx, "key")
				_, err := pipe.Exec(ctx)
				require.Error(t, err)
				return errors.Is(err, redisdb.ErrDown) && errors.Is(get.Err(), redisdb.ErrDown)
			})
			testenv.Eventually(t, "a command is refused", func() bool {
				return errors.Is(client.Ping(t.Context()).Err(), redisdb.ErrDown)
			})

			outage.end(server)
			awaitAnswer(t, client)
		})
	}
}

func TestRepliesAndImpatientCallersDoNotCountAsAnOutage(t *testing.T) {
	t.Parallel()
	client := connect(t, testenv.Redis(t).URL)
	awaitAnswer(t, client)
	expired, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()

	for range 10 {
		require.ErrorIs(t, client.Get(t.Context(), "absent").Err(), redis.Nil)
	}
	for range 10 {
		require.ErrorContains(t, client.Do(t.Context(), "nonsense").Err(), "unknown command")
	}
	for range 10 {
		require.ErrorIs(t, client.Ping(expired).Err(), context.DeadlineExceeded)
	}
	require.NoError(t, client.Ping(t.Context()).Err())
}

func TestAThousandMembersGoInOneCall(t *testing.T) {
	t.Parallel()
	client := connect(t, testenv.Redis(t).URL)
	awaitAnswer(t, client)
	codes := make([]string, 1000)
	for i := range codes {
		codes[i] = strconv.Itoa(i)
	}

	require.NoError(t, client.SAdd(t.Context(), "pool", codes).Err())
	popped, err := client.SPopN(t.Context(), "pool", 1000).Result()
	require.NoError(t, err)
	assert.ElementsMatch(t, codes, popped)
}

func TestReadTellsARestoredRedisFromTheOneBefore(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	client := connect(t, server.URL)
	require.NoError(t, server.Client().Set(t.Context(), "key", "saved", 0).Err())
	require.NoError(t, server.Client().Save(t.Context()).Err())
	read := func() (instance redisdb.Instance) {
		var values []any
		testenv.Eventually(t, "a read succeeds", func() bool {
			var err error
			values, instance, err = redisdb.Read(t.Context(), client, "key", "absent")
			return err == nil
		})
		assert.Equal(t, []any{"saved", nil}, values)
		return instance
	}

	before := read()
	assert.Equal(t, before.RunID, read().RunID)
	server.Kill()
	server.Start()
	after := read()

	assert.NotEqual(t, before.RunID, after.RunID)
	assert.True(t, after.Time.After(before.Time))
}

func TestConnectionsCloseAfterABurst(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	assert.Positive(t, connect(t, server.URL).Options().ConnMaxLifetime)

	const burst = 12
	client := connect(t, testenv.WithOptions(t, server.URL, "conn_max_lifetime", "1s", "pool_size", "20"))
	var held []*redis.Conn
	for range burst {
		var conn *redis.Conn
		testenv.Eventually(t, "another connection", func() bool {
			conn = client.Conn()
			return conn.Ping(t.Context()).Err() == nil || conn.Close() != nil
		})
		held = append(held, conn)
	}
	require.GreaterOrEqual(t, int(client.PoolStats().TotalConns), burst)
	for _, conn := range held {
		require.NoError(t, conn.Close())
	}
	testenv.Eventually(t, "one connection is left", func() bool {
		return client.Ping(t.Context()).Err() == nil && client.PoolStats().TotalConns == 1
	})
}
