package embedded_test

import (
	"context"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/ops/embedded"
)

func TestDataAndAddressesSurviveARestart(t *testing.T) {
	t.Parallel()
	opts := bothStores(t)
	first := start(t, opts)
	require.NoError(t, save(t, first.MongoURL, "kept"))
	require.NoError(t, redisAt(t, first.RedisURL).Set(t.Context(), "cached", 1, 0).Err())

	require.NoError(t, first.Stop())
	assert.False(t, listening(t, first.MongoURL))
	assert.False(t, listening(t, first.RedisURL))
	_, err := embedded.Find(opts.Dir)
	assert.ErrorIs(t, err, embedded.ErrNotRunning)

	second := start(t, opts)
	assert.Equal(t, first.Addresses, second.Addresses)
	assert.Equal(t, []string{"kept"}, saved(t, second.MongoURL))
	assert.Zero(t, redisAt(t, second.RedisURL).DBSize(t.Context()).Val())
}

func TestRunningStores(t *testing.T) {
	t.Parallel()
	opts := bothStores(t)
	stores := start(t, opts)

	t.Run("are found by a second process, which cannot start its own", func(t *testing.T) {
		_, err := embedded.Start(t.Context(), opts)
		require.ErrorIs(t, err, embedded.ErrInUse)
		found, err := embedded.Find(opts.Dir)
		require.NoError(t, err)
		assert.Equal(t, stores.Addresses, found)
	})

	t.Run("refuse a client with no password", func(t *testing.T) {
		assert.ErrorContains(t, save(t, "mongodb://"+host(t, stores.MongoURL)+"/?directConnection=true", "x"), "Unauthorized")
		assert.ErrorContains(t, redisAt(t, "redis://"+host(t, stores.RedisURL)).Ping(t.Context()).Err(), "NOAUTH")
	})

	t.Run("keep their files private", func(t *testing.T) {
		for _, name := range []string{
			"addresses.json", "mongodb/endpoint.json", "mongodb/replica-set.key", "mongodb/mongod.log",
			"redis/endpoint.json", "redis/redis.conf",
		} {
			info, err := os.Stat(filepath.Join(opts.Dir, "stores", name))
			require.NoError(t, err)
			assert.Equal(t, fs.FileMode(0o600), info.Mode(), name)
		}
	})

	t.Run("listen on loopback, with no password on the command line", func(t *testing.T) {
		var started struct{ Argv []string }
		admin := mongoAt(t, stores.MongoURL).Database("admin")
		require.NoError(t, admin.RunCommand(t.Context(), bson.M{"getCmdLineOpts": 1}).Decode(&started))
		address, err := url.Parse(stores.MongoURL)
		require.NoError(t, err)
		password, _ := address.User.Password()
		assert.Contains(t, started.Argv, "127.0.0.1")
		for _, arg := range started.Argv {
			assert.NotContains(t, arg, password)
		}
		assert.Equal(t, "127.0.0.1", redisAt(t, stores.RedisURL).ConfigGet(t.Context(), "bind").Val()["bind"])
	})

	t.Run("evict only what expires", func(t *testing.T) {
		config := redisAt(t, stores.RedisURL).ConfigGet(t.Context(), "maxmemory*").Val()
		assert.Equal(t, "volatile-lru", config["maxmemory-policy"])
		assert.NotEqual(t, "0", config["maxmemory"])
	})

	t.Run("are out of reach of Ctrl-C", func(t *testing.T) {
		for _, pid := range childPIDs(t, opts.Dir) {
			group, err := syscall.Getpgid(pid)
			require.NoError(t, err)
			assert.NotEqual(t, syscall.Getpgrp(), group)
		}
	})

	t.Run("come back at the same addresses when killed", func(t *testing.T) {
		require.NoError(t, save(t, stores.MongoURL, "before"))
		for _, pid := range childPIDs(t, opts.Dir) {
			require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		}
		cache := redisAt(t, stores.RedisURL)
		testenv.Eventually(t, "Redis answers", func() bool { return cache.Ping(t.Context()).Err() == nil })
		testenv.Eventually(t, "MongoDB takes a write", func() bool { return save(t, stores.MongoURL, "later") == nil })
		assert.Equal(t, []string{"before", "later"}, saved(t, stores.MongoURL))
	})
}

func TestStoresMoveWhenTheirPortsAreTaken(t *testing.T) {
	t.Parallel()
	opts := bothStores(t)
	first := start(t, opts)
	require.NoError(t, save(t, first.MongoURL, "before"))
	require.NoError(t, first.Stop())
	for _, address := range []string{first.MongoURL, first.RedisURL} {
		listener, err := net.Listen("tcp", host(t, address))
		require.NoError(t, err)
		t.Cleanup(func() { listener.Close() })
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				conn.Close()
			}
		}()
	}

	second := start(t, opts)
	assert.NotEqual(t, host(t, first.MongoURL), host(t, second.MongoURL))
	assert.NotEqual(t, host(t, first.RedisURL), host(t, second.RedisURL))
	require.NoError(t, save(t, second.MongoURL, "later"))
	assert.Equal(t, []string{"before", "later"}, saved(t, second.MongoURL))
	assert.NoError(t, redisAt(t, second.RedisURL).Ping(t.Context()).Err())
}

func TestOfSimultaneousStartsOneOwnsAndTheRestFind(t *testing.T) {
	t.Parallel()
	opts := embedded.Options{Dir: t.TempDir(), Redis: true, Logger: testenv.Logger(t)}
	const starts = 4
	results := make(chan error)
	for range starts {
		go func() {
			stores, err := embedded.Start(t.Context(), opts)
			if err == nil {
				t.Cleanup(func() { assert.NoError(t, stores.Stop()) })
			}
			found, findErr := embedded.Find(opts.Dir)
			assert.NoError(t, findErr)
			assert.NotEmpty(t, found.RedisURL)
			assert.Empty(t, found.MongoURL)
			results <- err
		}()
	}
	var got []error
	for range starts {
		got = append(got, <-results)
	}
	assert.ElementsMatch(t, []error{nil, embedded.ErrInUse, embedded.ErrInUse, embedded.ErrInUse}, got)
}

func TestStoresOutliveTheContextOfTheirStart(t *testing.T) {
	t.Parallel()
	opts := embedded.Options{Dir: t.TempDir(), Redis: true, Logger: testenv.Logger(t)}
	ctx, cancel := context.WithCancel(t.Context())
	stores, err := embedded.Start(ctx, opts)
	require.NoError(t, err)
	defer func() { assert.NoError(t, stores.Stop()) }()
	cancel()

	require.NoError(t, syscall.Kill(pidIn(t, opts.Dir, redisPIDFile), syscall.SIGKILL))
	cache := redisAt(t, stores.RedisURL)
	testenv.Eventually(t, "Redis is restarted", func() bool { return cache.Ping(t.Context()).Err() == nil })
}

func TestAFailedStartQuotesTheCauseAndLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	opts := bothStores(t)
	write(t, opts.Dir, "mongodb/data/storage.bson", "not BSON")

	_, err := embedded.Start(t.Context(), opts)
	assert.ErrorContains(t, err, "storage engine metadata")
	assert.ErrorContains(t, err, "mongod.log")

	opts.Mongo = false
	assert.NotEmpty(t, start(t, opts).RedisURL, "the folder is free again")
}

func TestDataOfAnotherMongoDBVersionIsNotOpened(t *testing.T) {
	t.Parallel()
	opts := embedded.Options{Dir: t.TempDir(), Mongo: true, Logger: testenv.Logger(t)}
	write(t, opts.Dir, "mongodb/data/WiredTiger", "")
	_, err := embedded.Start(t.Context(), opts)
	assert.ErrorContains(t, err, "version of MongoDB that wrote the data is unknown")

	write(t, opts.Dir, "mongodb/version", "99.1\r\n")
	_, err = embedded.Start(t.Context(), opts)
	assert.ErrorContains(t, err, "put a mongod 99.1 first on PATH")
}

func TestFindInAFolderThatWasNeverUsed(t *testing.T) {
	t.Parallel()
	_, err := embedded.Find(filepath.Join(t.TempDir(), "missing"))
	assert.ErrorIs(t, err, embedded.ErrNotRunning)
}
