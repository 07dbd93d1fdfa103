package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/dev/harness"
	"hopline/internal/link/shortcode"
	"hopline/internal/ops/embedded"
	"hopline/internal/platform/mongodb"
)

// testbed is a MongoDB and a Redis on disk, as `make run` starts them, and what is started beside them.
type testbed struct {
	settings
	results *table
	dir     string
	stores  embedded.Addresses
	// collector is the URL that takes traces.
	collector string
	servers   int
	cleanups  []func()
}

func withTestbed(ctx context.Context, s settings, results *table, use func(context.Context, *testbed) error) error {
	dir, err := os.MkdirTemp("", "hopline-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	stores, err := embedded.Start(ctx, embedded.Options{Dir: dir, Mongo: true, Redis: true, Logger: slog.Default()})
	if err != nil {
		return err
	}
	r := &testbed{settings: s, results: results, dir: dir, stores: stores.Addresses}
	r.startCollector()
	err = use(ctx, r)
	for i := range r.cleanups {
		r.cleanups[len(r.cleanups)-1-i]()
	}
	return errors.Join(err, stores.Stop())
}

// start runs a program until the suite ends, and returns its process id once address answers.
func (r *testbed) start(ctx context.Context, cmd *exec.Cmd, address string) (int, error) {
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	r.cleanups = append(r.cleanups, func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	return cmd.Process.Pid, harness.Await(ctx, time.Minute, filepath.Base(cmd.Path)+" is ready", func() (bool, error) {
		response, err := http.Get("http://" + address + "/readyz")
		if err != nil {
			return false, nil // It is not listening yet.
		}
		return response.StatusCode == http.StatusOK, response.Body.Close()
	})
}

// server is bin/hopline, by default with its worker embedded.
type server struct {
	address string
	// key is a partner's, whose calls count against the limits. adminKey is the installation's.
	key, adminKey string
	workspace     auth.WorkspaceID
	// shared are the settings by which another process joins its installation.
	shared []string
	db     *mongo.Database
	redis  *redis.Client
	// pids are those of the server, MongoDB and Redis.
	pids [3]int
}

// startProgram runs one of Hopline's binaries. The address is where a server takes visits.
func (r *testbed) startProgram(ctx context.Context, name string, settings ...string) (pid int, address string, err error) {
	var ops string
	for _, free := range []*string{&address, &ops} {
		if *free, err = harness.FreeAddress(); err != nil {
			return 0, "", err
		}
	}
	dir, err := os.MkdirTemp(r.dir, name)
	if err != nil {
		return 0, "", err
	}
	cmd := exec.Command(filepath.Join("bin", name))
	cmd.Env = slices.Concat(os.Environ(), settings,
		[]string{"HOPLINE_ADDR=" + address, "HOPLINE_OPS_ADDR=" + ops, "HOPLINE_DATA_DIR=" + dir, "HOPLINE_LOG_LEVEL=warn"})
	harness.Progress("  profiles of %s are at http://%s/debug/pprof/", name, ops)
	if pid, err = r.start(ctx, cmd, ops); err == nil {
		r.scrape(ctx, ops)
	}
	return pid, address, err
}

// startServer starts an installation of one server, on databases of its own, with a block list.
func (r *testbed) startServer(ctx context.Context) (*server, error) {
	list := filepath.Join(r.dir, fmt.Sprint("hosts", r.servers))
	if err := appendHosts(list, blockListSize, listedHost); err != nil {
		return nil, err
	}
	s, err := r.install(ctx, "HOPLINE_BLOCKLISTS="+list)
	if err != nil {
		return nil, err
	}
	if err := s.awaitRefusal(ctx, listedHost(blockListSize-1)); err != nil {
		return nil, err
	}
	return s, s.awaitKeyPool(ctx)
}

// install is [testbed.startServer] with other settings, and does not wait for the jobs.
func (r *testbed) install(ctx context.Context, settings ...string) (*server, error) {
	name := strconv.Itoa(r.servers)
	r.servers++
	mongoURL, redisURL := harness.WithPath(r.stores.MongoURL, "bench"+name), harness.WithPath(r.stores.RedisURL, name)
	s := &server{adminKey: workspace.NewKey()}
	s.shared = append([]string{
		"HOPLINE_ADMIN_API_KEY=" + s.adminKey, "HOPLINE_MONGO_URL=" + mongoURL, "HOPLINE_REDIS_URL=" + redisURL,
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + r.collector, fmt.Sprint("HOPLINE_REQUEST_RATE=", unreachedLimit), "HOPLINE_OPEN_SIGNUP=true",
	}, settings...)
	var err error
	if s.pids[0], s.address, err = r.startProgram(ctx, "hopline", s.shared...); err != nil {
		return nil, err
	}
	if err := s.signUp(ctx); err != nil {
		return nil, err
	}
	if s.db, err = mongodb.Connect(mongoURL); err != nil {
		return nil, err
	}
	redisOptions, err := redis.ParseURL(redisURL)
	if err != nil {
		return nil, err
	}
	s.redis = redis.NewClient(redisOptions)
	r.cleanups = append(r.cleanups, func() {
		_ = s.db.Client().Disconnect(context.Background())
		_ = s.redis.Close()
	})

	var status struct{ PID int }
	if err := s.db.RunCommand(ctx, bson.M{"serverStatus": 1}).Decode(&status); err != nil {
		return nil, err
	}
	s.pids[1] = status.PID
	if s.pids[2], err = strconv.Atoi(s.redis.InfoMap(ctx, "server").Item("Server", "process_id")); err != nil {
		return nil, fmt.Errorf("ask Redis for its process id: %w", err)
	}
	return s, nil
}

func (s *server) awaitKeyPool(ctx context.Context) error {
	return harness.Await(ctx, 2*time.Minute, "the key pool is full", func() (bool, error) {
		size, err := s.redis.SCard(ctx, shortcode.PoolKey).Result()
		return size >= shortcode.DefaultPoolSize, err
	})
}
