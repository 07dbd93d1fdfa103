package main

import (
	"cmp"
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
	// binary, unless it is empty, is run in place of bin/hopline.
	binary   string
	cleanups []func()
}

func withTestbed(ctx context.Context, s settings, results *table, use func(context.Context, *testbed)) error {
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
	err = try(func() { use(ctx, r) })
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	return errors.Join(err, stores.Stop())
}

// process is a program that runs until the suite ends, or stop is called.
type process struct {
	pid  int
	stop func()
	// address is where a server takes visits, and ops where one of Hopline's programs gives its metrics.
	address, ops string
}

// start runs a program, and returns once address answers.
func (r *testbed) start(ctx context.Context, cmd *exec.Cmd, address string) process {
	cmd.Stderr = os.Stderr
	check(cmd.Start())
	stop := func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	}
	r.cleanups = append(r.cleanups, stop)
	await(ctx, time.Minute, filepath.Base(cmd.Path)+" is ready", func() bool {
		response, err := http.Get("http://" + address + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return process{pid: cmd.Process.Pid, stop: stop, address: address}
}

const noWorker = "HOPLINE_EMBEDDED_WORKER=false"

// server is bin/hopline, by default with its worker embedded.
type server struct {
	process
	// key is a partner's, whose calls count against the limits. adminKey is the installation's.
	key, adminKey string
	workspace     auth.WorkspaceID
	// shared are the settings by which another process joins its installation.
	shared             []string
	db                 *mongo.Database
	redis              *redis.Client
	mongoPID, redisPID int
	// otherPID is that of a second server, whose CPU time is added to this one's, or zero.
	otherPID int
}

// startProgram runs one of Hopline's binaries.
func (r *testbed) startProgram(ctx context.Context, name string, settings ...string) process {
	address, ops := must(harness.FreeAddress()), must(harness.FreeAddress())
	dir := must(os.MkdirTemp(r.dir, name))
	cmd := exec.Command(cmp.Or(r.binary, filepath.Join("bin", name)))
	cmd.Env = slices.Concat(os.Environ(), settings,
		[]string{"HOPLINE_ADDR=" + address, "HOPLINE_OPS_ADDR=" + ops, "HOPLINE_DATA_DIR=" + dir, "HOPLINE_LOG_LEVEL=warn"})
	harness.Progress("  profiles of %s are at http://%s/debug/pprof/", name, ops)
	p := r.start(ctx, cmd, ops)
	stopScraping := r.scrape(ctx, ops)
	return process{pid: p.pid, address: address, ops: ops, stop: func() { stopScraping(); p.stop() }}
}

// startServer starts an installation of one server, on databases of its own, with a block list.
func (r *testbed) startServer(ctx context.Context) *server {
	s := r.install(ctx, r.newBlockList())
	s.awaitListAndPool(ctx)
	return s
}

// newBlockList writes a list for the next installation, and returns the setting that names it.
func (r *testbed) newBlockList() string {
	list := filepath.Join(r.dir, fmt.Sprint("hosts", r.servers))
	appendHosts(list, blockListSize, listedHost)
	return "HOPLINE_BLOCKLISTS=" + list
}

func (s *server) awaitListAndPool(ctx context.Context) {
	s.awaitRefusal(ctx, listedHost(blockListSize-1))
	s.awaitKeyPool(ctx)
}

// install is [testbed.startServer] with other settings, and does not wait for the jobs.
func (r *testbed) install(ctx context.Context, settings ...string) *server {
	name := strconv.Itoa(r.servers)
	r.servers++
	mongoURL, redisURL := harness.WithPath(r.stores.MongoURL, "bench"+name), harness.WithPath(r.stores.RedisURL, name)
	s := &server{adminKey: workspace.NewKey()}
	s.shared = append([]string{
		"HOPLINE_ADMIN_API_KEY=" + s.adminKey, "HOPLINE_MONGO_URL=" + mongoURL, "HOPLINE_REDIS_URL=" + redisURL,
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + r.collector, fmt.Sprint("HOPLINE_REQUEST_RATE=", unreachedLimit), "HOPLINE_OPEN_SIGNUP=true",
	}, settings...)
	s.process = r.startProgram(ctx, "hopline", s.shared...)
	s.signUp(ctx)
	s.db = must(mongodb.Connect(mongoURL))
	redisOptions := must(redis.ParseURL(redisURL))
	s.redis = redis.NewClient(redisOptions)
	r.cleanups = append(r.cleanups, func() {
		_ = s.db.Client().Disconnect(context.Background())
		_ = s.redis.Close()
	})

	var status struct{ PID int }
	check(s.db.RunCommand(ctx, bson.M{"serverStatus": 1}).Decode(&status))
	s.mongoPID = status.PID
	s.redisPID = must(strconv.Atoi(s.redis.InfoMap(ctx, "server").Item("Server", "process_id")))
	return s
}

func (s *server) awaitKeyPool(ctx context.Context) {
	await(ctx, 2*time.Minute, "the key pool is full", func() bool {
		return must(s.redis.SCard(ctx, shortcode.PoolKey).Result()) >= shortcode.DefaultPoolSize
	})
}
