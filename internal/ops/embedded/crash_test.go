package embedded_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/ops/embedded"
)

// ownerVariable makes the test binary own the stores of the folder it names, for a test to kill.
const ownerVariable = "HOPLINE_TEST_OWN_STORES"

func TestMain(m *testing.M) {
	dir := os.Getenv(ownerVariable)
	if dir == "" {
		testenv.Main(m)
	}
	if _, err := embedded.Start(context.Background(), embedded.Options{Dir: dir, Mongo: true, Redis: true}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // It ends if the test does.
}

// spawnOwner starts another process on the folder, and returns a function that kills it.
func spawnOwner(t *testing.T, dir string) (kill func()) {
	t.Helper()
	owner := exec.Command(os.Args[0])
	owner.Env = append(os.Environ(), ownerVariable+"="+dir)
	owner.Stderr = os.Stderr
	_, err := owner.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, owner.Start())
	kill = func() {
		_ = owner.Process.Kill()
		_ = owner.Wait()
	}
	t.Cleanup(kill)
	return kill
}

func awaitAddresses(t *testing.T, dir string) (found embedded.Addresses) {
	t.Helper()
	testenv.Eventually(t, "the other process has its stores ready", func() bool {
		var err error
		found, err = embedded.Find(dir)
		return err == nil
	})
	return found
}

func TestStoresStopWhenTheirOwnerIsKilled(t *testing.T) {
	t.Parallel()
	opts := bothStores(t)
	kill := spawnOwner(t, opts.Dir)
	found := awaitAddresses(t, opts.Dir)

	kill()
	_, err := embedded.Find(opts.Dir)
	assert.ErrorIs(t, err, embedded.ErrNotRunning)
	testenv.Eventually(t, "both stores stop", func() bool { return gone(t, opts.Dir, mongoPIDFile) && gone(t, opts.Dir, redisPIDFile) })
	assert.False(t, listening(t, found.MongoURL))
	assert.False(t, listening(t, found.RedisURL))
}

func TestStoresLeftRunningByKillAreReplaced(t *testing.T) {
	t.Parallel()
	opts := bothStores(t)
	kill := spawnOwner(t, opts.Dir)
	before := awaitAddresses(t, opts.Dir)
	require.NoError(t, save(t, before.MongoURL, "kept"))
	leftovers := childPIDs(t, opts.Dir)
	for _, pid := range leftovers {
		// This leaves the rest of its group, the guard, frozen.
		require.NoError(t, syscall.Kill(-pid, syscall.SIGSTOP))
		require.NoError(t, syscall.Kill(pid, syscall.SIGCONT))
		t.Cleanup(func() { _ = syscall.Kill(-pid, syscall.SIGKILL) })
	}
	kill()
	require.True(t, listening(t, before.MongoURL))
	require.True(t, listening(t, before.RedisURL))

	after := start(t, opts)
	assert.Equal(t, before, after.Addresses)
	assert.Equal(t, []string{"kept"}, saved(t, after.MongoURL))
	for _, pid := range childPIDs(t, opts.Dir) {
		assert.NotContains(t, leftovers, pid)
	}
}

func TestAProcessThatGotALeftoversPIDIsLeftAlone(t *testing.T) {
	t.Parallel()
	bystander := exec.Command("cat")
	input, err := bystander.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, bystander.Start())
	opts := embedded.Options{Dir: t.TempDir(), Redis: true, Logger: testenv.Logger(t)}
	write(t, opts.Dir, redisPIDFile, fmt.Sprintln(bystander.Process.Pid))

	require.NoError(t, start(t, opts).Stop())
	require.NoError(t, input.Close())
	assert.NoError(t, bystander.Wait(), "it ends by itself, not by a signal")
}

func TestAFirstStartInterruptedAtEachStepIsCompleted(t *testing.T) {
	t.Parallel()
	opts := bothStores(t)
	logPath := filepath.Join(opts.Dir, "stores", "mongodb", "mongod.log")
	for _, step := range []string{"Opening WiredTiger", "Waiting for connections", "replSetInitiate", "Transition to primary complete"} {
		kill := spawnOwner(t, opts.Dir)
		testenv.Eventually(t, "mongod logs "+step, func() bool {
			log, _ := os.ReadFile(logPath) // It does not exist at first.
			return strings.Contains(string(log), step)
		})
		mongod := pidIn(t, opts.Dir, mongoPIDFile)
		require.NoError(t, syscall.Kill(mongod, syscall.SIGKILL))
		kill()
	}

	assert.NoError(t, save(t, start(t, opts).MongoURL, "works"))
}

func TestLostPasswordsAreReplaced(t *testing.T) {
	t.Parallel()
	opts := bothStores(t)
	first := start(t, opts)
	require.NoError(t, save(t, first.MongoURL, "kept"))
	require.NoError(t, first.Stop())
	write(t, opts.Dir, "mongodb/endpoint.json", `{"port": 1`)
	require.NoError(t, os.RemoveAll(filepath.Join(opts.Dir, "stores", "redis")))

	second := start(t, opts)
	assert.Equal(t, []string{"kept"}, saved(t, second.MongoURL))
	assert.NoError(t, redisAt(t, second.RedisURL).Ping(t.Context()).Err())
}
