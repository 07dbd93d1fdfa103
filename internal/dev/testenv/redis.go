package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"hopline/internal/ops/embedded/child"
	"hopline/internal/ops/embedded/program"
)

const redisConfig = "bind 127.0.0.1\nport %d\nrequirepass %s\nsave \"\"\n"

var redisProgram = sync.OnceValues(func() (program.Program, error) {
	return program.Redis(context.Background(), slog.Default())
})

// RedisServer is a redis-server process that belongs to one test.
// Call Kill, Start, Freeze and Thaw from one goroutine at a time.
type RedisServer struct {
	// URL stays the same through Kill and Start.
	URL string

	t    testing.TB
	spec child.Spec
	port int
	// password keeps out another test's clients, which may still dial this port if their Redis had it before.
	password string
	process  *child.Process
}

// Redis starts an empty Redis, which is killed when the test ends.
func Redis(t testing.TB) *RedisServer {
	t.Helper()
	found, err := redisProgram()
	require.NoError(t, err, "get Redis for the test")
	r := &RedisServer{
		t:        t,
		spec:     child.Spec{Name: "redis-server", Dir: t.TempDir(), Path: found.Path, Args: []string{"--include", "redis.conf"}},
		password: rand.Text(),
	}
	t.Cleanup(r.Kill)

	// A parallel test can take the port between the choice and the launch.
	for range 3 {
		r.port, err = child.FreePort()
		require.NoError(t, err)
		if err = r.launch(); err == nil {
			break
		}
	}
	require.NoError(t, err)
	r.URL = fmt.Sprintf("redis://:%s@%s", r.password, child.Address(r.port))
	return r
}

// Client returns a new client that honours context deadlines. It is closed when the test ends.
func (r *RedisServer) Client() *redis.Client {
	client := r.newClient()
	r.t.Cleanup(func() { client.Close() })
	return client
}

// Kill ends the server as kill -9 does, and waits until it is gone.
func (r *RedisServer) Kill() {
	if r.process != nil {
		r.process.Kill()
		r.process = nil
	}
}

// Start starts a killed server again on the same port. It has the data of its last SAVE
// command, and none if there was no such command.
func (r *RedisServer) Start() {
	r.t.Helper()
	require.Nil(r.t, r.process, "Redis is running already")
	require.NoError(r.t, r.launch())
}

// Freeze suspends the server: connections stay open and new ones are made, but nothing is answered.
func (r *RedisServer) Freeze() {
	r.t.Helper()
	r.signal(syscall.SIGSTOP)
}

// Thaw resumes a frozen server, which then runs the commands that it was sent meanwhile.
func (r *RedisServer) Thaw() {
	r.t.Helper()
	r.signal(syscall.SIGCONT)
}

func (r *RedisServer) signal(sig syscall.Signal) {
	r.t.Helper()
	require.NotNil(r.t, r.process, "Redis is not running")
	require.NoError(r.t, r.process.Signal(sig))
}

func (r *RedisServer) newClient() *redis.Client {
	return redis.NewClient(&redis.Options{Addr: child.Address(r.port), Password: r.password, ContextTimeoutEnabled: true})
}

func (r *RedisServer) launch() error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	err := os.WriteFile(filepath.Join(r.spec.Dir, "redis.conf"), fmt.Appendf(nil, redisConfig, r.port, r.password), 0o600)
	if err != nil {
		return err
	}
	if r.process, err = child.Start(ctx, r.spec); err != nil {
		return err
	}
	client := r.newClient()
	defer client.Close()
	if err := r.process.Await(ctx, r.port, func(ctx context.Context) error { return client.Ping(ctx).Err() }); err != nil {
		r.Kill()
		return err
	}
	return nil
}
