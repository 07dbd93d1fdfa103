package main

import (
	"context"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth/workspace"
	"hopline/internal/dev/harness"
	"hopline/internal/platform/mongodb"
)

// probeEvery is how often the load balancer asks whether a server is ready.
const probeEvery = 100 * time.Millisecond

// installation is two servers behind a load balancer, a worker, their stores and a trace collector.
type installation struct {
	topology topology
	stores
	bin, dir, key string

	servers [2]*process
	worker  *process
	traces  *collector
	// db and redis are the drill's own clients of the stores. redis is nil behind Sentinel.
	db    *mongo.Database
	redis *redis.Client

	cleanups []func()
}

// install returns what it has started even with an error, for the caller to close.
func install(ctx context.Context, bin string, t topology) (*installation, error) {
	dir, err := os.MkdirTemp("", "hopline-drill-")
	if err != nil {
		return nil, err
	}
	in := &installation{topology: t, bin: bin, dir: dir, key: workspace.NewKey(), traces: startCollector()}
	in.onClose(in.traces.Close)
	if err := in.startMongo(ctx); err != nil {
		return in, err
	}
	if err := in.startRedis(ctx); err != nil {
		return in, err
	}
	if in.db, err = mongodb.Connect(in.mongoURL); err != nil {
		return in, err
	}
	in.onClose(func() {
		// Disconnect would wait for a MongoDB that is down.
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = in.db.Client().Disconnect(ctx)
	})
	return in, in.startProcesses(ctx)
}

func (in *installation) startProcesses(ctx context.Context) (err error) {
	for i, name := range []string{"server-a", "server-b"} {
		if in.servers[i], err = in.newProcess(name, "hopline"); err != nil {
			return err
		}
	}
	if in.worker, err = in.newProcess("worker", "hopline-worker"); err != nil {
		return err
	}
	all := []*process{in.servers[0], in.servers[1], in.worker}
	for _, p := range all {
		if err := p.launch(ctx); err != nil {
			return err
		}
	}
	for _, p := range all {
		if err := p.awaitReady(ctx); err != nil {
			return err
		}
	}

	ctx, stop := context.WithCancel(ctx)
	in.onClose(stop)
	for _, server := range in.servers {
		server.inService.Store(true)
		go func() {
			for mongodb.Pause(ctx, probeEvery) == nil {
				server.inService.Store(server.status(ctx, "/readyz") == http.StatusOK)
			}
		}()
	}
	return nil
}

// newProcess prepares a program, whose settings win over the installation's.
func (in *installation) newProcess(name, program string, settings ...string) (p *process, err error) {
	p = &process{name: name, program: filepath.Join(in.bin, program), dir: filepath.Join(in.dir, name)}
	for _, free := range []*string{&p.address, &p.ops} {
		if *free, err = harness.FreeAddress(); err != nil {
			return nil, err
		}
	}
	p.settings = slices.Concat([]string{
		"HOPLINE_ADDR=" + p.address, "HOPLINE_OPS_ADDR=" + p.ops, "HOPLINE_DATA_DIR=" + p.dir,
		"HOPLINE_MONGO_URL=" + in.mongoURL, "HOPLINE_REDIS_URL=" + in.redisURL,
		"HOPLINE_ADMIN_API_KEY=" + in.key, "HOPLINE_BASE_URL=https://go.example.com",
		"HOPLINE_EMBEDDED_WORKER=false", "HOPLINE_KEY_POOL_SIZE=5000", "HOPLINE_REQUEST_RATE=100000",
		"HOPLINE_TRUSTED_PROXIES=127.0.0.1", "HOPLINE_DRAIN_DELAY=1s", "HOPLINE_DISK_RESERVE=1MB",
		// All logging and tracing is on, so that the search for visitors' addresses covers it.
		"HOPLINE_LOG_LEVEL=debug", "HOPLINE_TRACE_REDIRECTS=10",
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + in.traces.URL, "OTEL_BSP_SCHEDULE_DELAY=500",
	}, settings)
	in.onClose(p.kill)
	return p, os.MkdirAll(p.dir, 0o700)
}

// anyServer chooses as the load balancer would.
func (in *installation) anyServer() *process {
	i := rand.IntN(2)
	if !in.servers[i].inService.Load() {
		i = 1 - i
	}
	return in.servers[i]
}

func (in *installation) onClose(cleanup func()) { in.cleanups = append(in.cleanups, cleanup) }

// close ends every process. It accepts a nil installation.
func (in *installation) close(keepFiles bool) {
	if in == nil {
		return
	}
	for _, cleanup := range slices.Backward(in.cleanups) {
		cleanup()
	}
	if keepFiles {
		harness.Progress("  the logs are kept in %s", in.dir)
	} else if err := os.RemoveAll(in.dir); err != nil {
		harness.Progress("  %v", err)
	}
}
