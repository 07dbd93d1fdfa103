// Package embedded runs MongoDB and Redis as child processes, for an installation that has none.
//
// Both listen on loopback only, behind generated passwords that appear on no command line. One
// process at a time owns a data folder's stores; others reach them through [Find]. A store that
// dies is started again at the same address, and ports and passwords last from one run to the
// next unless a port has been taken. Every step of a start can be repeated, so one that was
// interrupted needs no repair. The stores stop when their owner does, even by kill -9.
//
// Everything is kept under "stores" in the data folder:
//
//	owner.lock      locked by the owner
//	addresses.json  the URLs, while the stores are ready
//	mongodb/        port and passwords, log, version, and the database's files in data/
//	redis/          port and password, configuration and log; Redis keeps no data on disk
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"hopline/internal/ops/embedded/filelock"
	"hopline/internal/platform/fault"
)

// ErrInUse is returned by [Start] when a live process owns the folder's stores. They are ready,
// and [Find] gives their addresses.
var ErrInUse = errors.New("another process is running this data folder's MongoDB and Redis")

// Options says which stores to start, and where.
type Options struct {
	// Dir is the data folder. It is created if need be.
	Dir          string
	Mongo, Redis bool
	// Logger records installs, moved ports and restarts. Nil means the default logger.
	Logger *slog.Logger
}

// Stores is the running stores of one data folder.
type Stores struct {
	Addresses

	lock         *os.File
	published    *os.File
	mongo, redis *supervisor

	stopOnce sync.Once
	stopErr  error
}

// Start starts the stores and returns once they take writes. The context bounds only the start:
// they run until [Stores.Stop]. If another process is starting or stopping the same folder's
// stores, Start waits to see how that ends.
func Start(ctx context.Context, opts Options) (*Stores, error) {
	if opts.Dir == "" {
		return nil, errors.New("the local MongoDB and Redis need a data folder")
	}
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, fmt.Errorf("find the data folder: %w", err)
	}
	opts.Dir, opts.Logger = dir, cmp.Or(opts.Logger, slog.Default())

	s := &Stores{}
	if s.lock, err = lockFolder(ctx, opts); err != nil {
		return nil, err
	}
	if err := s.start(ctx, opts); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// Stop stops the stores and waits until they are gone. It may be called more than once.
func (s *Stores) Stop() error {
	s.stopOnce.Do(func() {
		var errs []error
		if s.published != nil {
			errs = append(errs, unpublish(s.published))
		}
		for _, store := range []*supervisor{s.redis, s.mongo} {
			if store != nil {
				errs = append(errs, store.stop())
			}
		}
		s.stopErr = errors.Join(append(errs, filelock.Release(s.lock))...)
	})
	return s.stopErr
}

func (s *Stores) start(ctx context.Context, opts Options) error {
	group, ctx := errgroup.WithContext(ctx)
	if opts.Mongo {
		group.Go(func() error {
			store, err := newMongo(ctx, filepath.Join(storesDir(opts.Dir), "mongodb"), opts.Logger)
			if err == nil {
				s.mongo, s.MongoURL, err = supervise(ctx, store, opts.Logger)
			}
			return fault.Wrap(err, "start the local MongoDB")
		})
	}
	if opts.Redis {
		group.Go(func() error {
			store, err := newRedis(ctx, filepath.Join(storesDir(opts.Dir), "redis"), opts.Logger)
			if err == nil {
				s.redis, s.RedisURL, err = supervise(ctx, store, opts.Logger)
			}
			return fault.Wrap(err, "start the local Redis")
		})
	}
	err := group.Wait()
	if err != nil {
		return err
	}
	s.published, err = publish(opts.Dir, s.Addresses)
	return fault.Wrap(err, "record the addresses of the local stores")
}

// lockFolder takes the lock that makes this process the owner of the folder's stores.
func lockFolder(ctx context.Context, opts Options) (*os.File, error) {
	if err := os.MkdirAll(storesDir(opts.Dir), 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	lock, err := filelock.Open(filepath.Join(storesDir(opts.Dir), "owner.lock"))
	if err != nil {
		return nil, fmt.Errorf("open the data folder: %w", err)
	}
	sayWhy := sync.OnceFunc(func() {
		opts.Logger.Info("waiting for another process to start or stop the local stores", "dir", opts.Dir)
	})
	err = filelock.Wait(ctx, lock, func() error {
		if _, err := Find(opts.Dir); !errors.Is(err, ErrNotRunning) {
			return cmp.Or(err, ErrInUse)
		}
		sayWhy()
		return nil
	})
	if err != nil {
		lock.Close()
		return nil, err
	}
	return lock, nil
}

func storesDir(dataDir string) string { return filepath.Join(dataDir, "stores") }
