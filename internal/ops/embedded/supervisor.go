package embedded

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"hopline/internal/ops/embedded/child"
	"hopline/internal/platform/mongodb"
)

const (
	// readyTimeout leaves mongod time to replay its journal after a crash.
	readyTimeout = 5 * time.Minute
	// A store that keeps dying is restarted after pauses that double between these two.
	shortestPause = 100 * time.Millisecond
	longestPause  = 10 * time.Second
	portAttempts  = 3
)

// store is what differs between MongoDB and Redis.
type store interface {
	// spec describes the server, without its arguments.
	spec() child.Spec
	// configure writes the files that the server reads, and returns its arguments.
	configure(at endpoint) ([]string, error)
	// await returns once the running server takes writes at url(at).
	await(ctx context.Context, server *child.Process, at endpoint) error
	url(at endpoint) string
}

// supervisor keeps one store running at one endpoint.
type supervisor struct {
	store  store
	at     endpoint
	logger *slog.Logger

	cancel  context.CancelFunc
	stopped chan error
}

// supervise starts a store, and returns its supervisor and its URL.
func supervise(ctx context.Context, store store, logger *slog.Logger) (*supervisor, string, error) {
	s := &supervisor{store: store, logger: logger, stopped: make(chan error, 1)}
	server, err := s.firstLaunch(ctx)
	if err != nil {
		return nil, "", err
	}
	ctx, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go func() { s.stopped <- s.watch(ctx, server) }()
	return s, store.url(s.at), nil
}

func (s *supervisor) stop() error {
	s.cancel()
	return <-s.stopped
}

func (s *supervisor) firstLaunch(ctx context.Context) (*child.Process, error) {
	// A leftover server is stopped first, because it holds the port.
	err := child.StopLeftover(ctx, s.store.spec())
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		if s.at, err = chooseEndpoint(s.store.spec(), s.logger); err != nil {
			return nil, err
		}
		server, err := s.launch(ctx)
		// Another program can take the port between the choice and the launch.
		if err == nil || ctx.Err() != nil || attempt == portAttempts || child.PortIsFree(s.at.Port) {
			return server, err
		}
	}
}

func (s *supervisor) launch(ctx context.Context) (*child.Process, error) {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()

	spec := s.store.spec()
	var err error
	if spec.Args, err = s.store.configure(s.at); err != nil {
		return nil, err
	}
	server, err := child.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	if err := s.store.await(ctx, server, s.at); err != nil {
		return nil, errors.Join(err, server.Stop())
	}
	return server, nil
}

// watch restarts the server whenever it dies, and stops it when ctx ends. It never moves to
// another port, since clients have the URL.
func (s *supervisor) watch(ctx context.Context, server *child.Process) error {
	logger := s.logger.With("store", s.store.spec().Name)
	pause := shortestPause
	for {
		upSince := time.Now()
		select {
		case <-ctx.Done():
			return server.Stop()
		case <-server.Exited():
		}
		if time.Since(upSince) > longestPause {
			pause = shortestPause
		}

		for err := server.Failure(); err != nil; pause = min(2*pause, longestPause) {
			if ctx.Err() != nil {
				return nil
			}
			logger.Error("a local store is down; restarting it", "in", pause, "error", err)
			if mongodb.Pause(ctx, pause) != nil {
				return nil
			}
			server, err = s.launch(ctx)
		}
		logger.Info("a local store is running again")
	}
}
