package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/captcha"
	"hopline/internal/app"
	"hopline/internal/app/cli"
	"hopline/internal/app/config"
	"hopline/internal/auth/password"
	"hopline/internal/dev/testenv"
	"hopline/internal/link/domain/domaintest"
	"hopline/internal/platform/mongodb"
)

func TestMain(m *testing.M) {
	// Each step of the model's test is a call to a server, so it tries few sequences unless the command line asks for more.
	if err := errors.Join(flag.Set("rapid.checks", "12"), flag.Set("rapid.steps", "80")); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

const adminAPIKey = "0123456789abcdef0123456789abcdef"

// installation is a database and a Redis, on which a test runs the production wiring in its
// own process.
type installation struct {
	t        *testing.T
	mongoURL string
	redis    *testenv.RedisServer
	// dns is every process's resolver, so that no test asks the system's about a domain.
	dns *domaintest.DNS
	now func() time.Time
	// environ has further variables for every process.
	environ []string
}

// install returns an installation whose database is empty.
func install(t *testing.T) *installation { return installOn(t, testenv.MongoURL(t)) }

// migrated returns one whose database has its collections and indexes, which costs far less.
func migrated(t *testing.T) *installation {
	return installOn(t, testenv.MigratedMongoURL(t, app.Schemas()...))
}

func installOn(t *testing.T, mongoURL string) *installation {
	return &installation{t: t, mongoURL: mongoURL, redis: testenv.Redis(t), dns: domaintest.NewDNS(t), now: time.Now}
}

// variables returns the environment of one process of the installation.
func (in *installation) variables() []string {
	return append([]string{
		"HOPLINE_ADDR=127.0.0.1:0", "HOPLINE_OPS_ADDR=127.0.0.1:0", "HOPLINE_DATA_DIR=" + in.t.TempDir(),
		"HOPLINE_MONGO_URL=" + in.mongoURL, "HOPLINE_REDIS_URL=" + in.redis.URL, "HOPLINE_DNS_RESOLVER=" + in.dns.Addr,
		"HOPLINE_ADMIN_API_KEY=" + adminAPIKey, "HOPLINE_KEY_POOL_SIZE=100", "HOPLINE_DISK_RESERVE=1MB",
		// Most tests need a second workspace, which [server.owner] has a user create.
		"HOPLINE_OPEN_WORKSPACES=true",
	}, in.environ...)
}

func (in *installation) options(program config.Program, args []string) (app.Options, *output) {
	in.t.Helper()
	flags := pflag.NewFlagSet(string(program), pflag.ContinueOnError)
	config.AddFlags(flags, program)
	require.NoError(in.t, flags.Parse(args))
	require.Empty(in.t, flags.Args())
	cfg, err := config.Load(program, flags, in.variables())
	require.NoError(in.t, err)
	out := newOutput(in.t)
	return in.optionsFor(cfg, out), out
}

func (in *installation) optionsFor(cfg *config.Config, out io.Writer) app.Options {
	return app.Options{
		Config: cfg, Out: out, Logger: slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: cfg.LogLevel})), Now: in.now,
		PasswordCost: password.Cheap, ChallengeEffort: captcha.TestEffort, AdmissionWait: time.Minute,
	}
}

// command runs a command of hopline in this process, and returns what it printed.
func (in *installation) command(args ...string) (string, error) {
	out := newOutput(in.t)
	err := cli.Run(in.t.Context(), config.Server, args, cli.Console{
		Environ: in.variables(), Out: out, Err: io.Discard, SetUp: func(cfg *config.Config) app.Options { return in.optionsFor(cfg, out) },
	})
	return out.String(), err
}

// run is [installation.command] for a test that does not look at the output.
func (in *installation) run(args ...string) error {
	_, err := in.command(args...)
	return err
}

// server is a running [app.Server], and a client of it.
type server struct {
	*app.Server
	*client
	out *output
	// stop ends the server and returns the error of its Run. Unless a test calls it, that must be nil.
	stop func() error
}

// launch starts a server and does not wait for it to be ready.
func (in *installation) launch(flags ...string) *server {
	in.t.Helper()
	opts, out := in.options(config.Server, flags)
	s, err := app.NewServer(opts)
	require.NoError(in.t, err)
	stop := in.background(s.Run)
	return &server{s, newClient(in.t, "http://"+s.Addr()+opts.Config.PublicURL(s.Addr()).Path, adminAPIKey), out, stop}
}

func (in *installation) server(flags ...string) *server {
	in.t.Helper()
	s := in.launch(flags...)
	s.awaitStatus("/readyz", http.StatusOK)
	return s
}

func (in *installation) worker(flags ...string) *client {
	in.t.Helper()
	opts, _ := in.options(config.Worker, flags)
	w, err := app.NewWorker(opts)
	require.NoError(in.t, err)
	in.background(w.Run)
	return newClient(in.t, "http://"+w.OpsAddr(), "")
}

func (in *installation) background(run func(context.Context) error) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx)
		close(ended)
	}()
	stop = func() error {
		cancel()
		return <-ended
	}
	in.t.Cleanup(func() { assert.NoError(in.t, stop()) })
	return stop
}

// stores returns the flags by which a binary joins the installation.
func (in *installation) stores() []string {
	return []string{"--mongo-url", in.mongoURL, "--redis-url", in.redis.URL}
}

func (in *installation) db() *mongo.Database {
	in.t.Helper()
	db, err := mongodb.Connect(in.mongoURL)
	require.NoError(in.t, err)
	in.t.Cleanup(func() { _ = db.Client().Disconnect(context.Background()) })
	return db
}

// output keeps what a process prints, and shows it if the test fails.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func newOutput(t *testing.T) *output {
	o := &output{}
	t.Cleanup(func() {
		if t.Failed() {
			_, _ = io.WriteString(t.Output(), o.String())
		}
	})
	return o
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func readCases(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, into))
}

// atOnce runs n calls together and counts their outcomes.
func atOnce[T comparable](n int, call func(i int) T) map[T]int {
	outcomes, start := make([]T, n), make(chan struct{})
	var calling sync.WaitGroup
	for i := range n {
		calling.Go(func() {
			<-start
			outcomes[i] = call(i)
		})
	}
	close(start)
	calling.Wait()

	counts := map[T]int{}
	for _, outcome := range outcomes {
		counts[outcome]++
	}
	return counts
}
