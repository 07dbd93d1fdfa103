package testenv

import (
	"context"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv/cluster"
)

// RedisServer is a redis-server process that belongs to one test.
// Call Kill, Start, Freeze and Thaw from one goroutine at a time.
type RedisServer struct {
	// URL stays the same through Kill and Start.
	URL string

	t    testing.TB
	node *cluster.Node
}

// Redis starts an empty Redis, which is killed when the test ends.
func Redis(t testing.TB) *RedisServer {
	t.Helper()
	var one *cluster.Single
	var err error
	// A parallel test can take the port between the choice and the launch.
	for range 3 {
		if one, err = cluster.StartRedis(context.Background(), t.TempDir(), ""); err == nil {
			break
		}
	}
	require.NoError(t, err, "get Redis for the test")
	t.Cleanup(one.Stop)
	return &RedisServer{URL: one.URL, t: t, node: one.Server}
}

// Client returns a new client that honours context deadlines. It is closed when the test ends.
func (r *RedisServer) Client() *redis.Client {
	client := redis.NewClient(r.node.RedisOptions())
	r.t.Cleanup(func() { client.Close() })
	return client
}

// Kill ends the server as kill -9 does, and waits until it is gone.
func (r *RedisServer) Kill() { r.node.Kill() }

// Start starts a killed server again on the same port. It has the data of its last SAVE
// command, and none if there was no such command.
func (r *RedisServer) Start() {
	r.t.Helper()
	require.NoError(r.t, r.node.Start(context.Background()))
}

// Freeze suspends the server: connections stay open and new ones are made, but nothing is answered.
func (r *RedisServer) Freeze() {
	r.t.Helper()
	require.NoError(r.t, r.node.Freeze())
}

// Thaw resumes a frozen server, which then runs the commands that it was sent meanwhile.
func (r *RedisServer) Thaw() {
	r.t.Helper()
	require.NoError(r.t, r.node.Thaw())
}
