package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/link/domain/domaintest"
	"hopline/internal/ops/embedded"
)

const generatedKey = `hopline_[a-z0-9]{26}`

// machine is a folder away from the checkout, with the two binaries and a data folder.
type machine struct {
	t         *testing.T
	bin, data string
	dns       *domaintest.DNS
	env       []string
}

// with returns the machine with more environment variables.
func (m machine) with(env ...string) machine {
	m.env = slices.Concat(m.env, env)
	return m
}

type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	out   *output
	ended chan struct{}
}

func (m machine) start(program string, args ...string) *process {
	m.t.Helper()
	p := &process{m.t, exec.Command(filepath.Join(m.bin, program), args...), newOutput(m.t), make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = m.bin, p.out, p.out
	p.cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HOPLINE_") }),
		"HOPLINE_DATA_DIR="+m.data, "HOPLINE_ADDR=127.0.0.1:0", "HOPLINE_OPS_ADDR=127.0.0.1:0",
		"HOPLINE_TRUSTED_PROXIES=127.0.0.1", "HOPLINE_KEY_POOL_SIZE=100", "HOPLINE_DISK_RESERVE=1MB", "HOPLINE_DNS_RESOLVER="+m.dns.Addr)
	p.cmd.Env = append(p.cmd.Env, m.env...)
	require.NoError(m.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // The tests look at the exit status.
		close(p.ended)
	}()
	m.t.Cleanup(func() { p.interrupt() })
	return p
}

// await returns the last group of the first match in the process's output.
func (p *process) await(pattern string) string {
	p.t.Helper()
	// A first start may have to install the databases, so only the process's end ends the wait.
	for expression, ended := regexp.MustCompile(pattern), false; ; {
		if match := expression.FindStringSubmatch(p.out.String()); match != nil {
			return match[len(match)-1]
		}
		require.False(p.t, ended, "the process ended without printing %s", pattern)
		select {
		case <-p.ended:
			ended = true
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (p *process) wait() (status int) {
	<-p.ended
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) interrupt() (status int) {
	_ = p.cmd.Process.Signal(os.Interrupt) // It may have ended already.
	return p.wait()
}

// kill gives the process no chance to finish anything.
func (p *process) kill() {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Kill())
	p.wait()
}

func (p *process) client(key string) *client {
	p.t.Helper()
	return newClient(p.t, p.await(`ready at (\S+)\n`), key)
}

func TestBinaries(t *testing.T) {
	t.Parallel()
	// Built as this test was, and kept between runs, they at most need to be linked.
	bin, err := filepath.Abs("../bin/tests/programs")
	require.NoError(t, err)
	self, _ := debug.ReadBuildInfo()
	race := fmt.Sprint("-race=", slices.Contains(self.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
	for program, source := range map[string]string{"hopline": ".", "hopline-worker": "../worker"} {
		report, err := exec.Command("go", "build", race, "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(bin, program), source).CombinedOutput()
		require.NoError(t, err, "%s", report)
	}
	for name, test := range map[string]func(*testing.T, machine){
		"a click is counted and outlives a restart": testFirstRun,
		"the worker runs apart":                     testWorkerApart,
		"a second Ctrl-C stops at once":             testSecondInterrupt,
		"a stopped machine moves by its backup":     testMoveByBackup,
		"mistakes are explained":                    testMistakes,
		"an import outlives its worker and Redis":   testImportOutlivesItsWorker,
		"an event outlives its server and Redis":    testEventOutlivesItsServer,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, machine{t: t, bin: bin, data: t.TempDir(), dns: domaintest.NewDNS(t)})
		})
	}
}

func testFirstRun(t *testing.T, m machine) {
	first := m.start("hopline")
	key := first.await(generatedKey)
	c := first.client(key)

	example := first.await(`-d '(.*)'`)
	answer := c.request(http.MethodPost, "/graphql", []byte(example), "Authorization", "Bearer "+key, "Content-Type", "application/json")
	match := regexp.MustCompile(`"shortUrl":"` + c.base + `/(\w+)"`).FindStringSubmatch(answer.body)
	require.NotNil(t, match, answer.body)
	code := match[1]

	const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
	const inBritain = "81.2.69.160"
	visit := []string{"User-Agent", iPhone, "Referer", "https://www.example.org/post", "X-Forwarded-For", inBritain}
	shows := func(c *client, clicks int) {
		got := c.awaitVisits(code, clicks)
		assert.Equal(t, []slice{{"example.org", clicks}}, got.Referrers)
		assert.Equal(t, []slice{{"mobile", clicks}}, got.Devices)
		assert.Equal(t, []slice{{"GB", clicks}}, got.Countries)
		for _, day := range got.Timeline {
			clicks -= day.Clicks
		}
		assert.Zero(t, clicks, "clicks missing from the timeline")
	}
	assert.Equal(t, "https://example.com", c.location(code, visit...))
	shows(c, 1)

	ops := first.await(`http://(\S+)/readyz`)
	assert.Zero(t, m.start("hopline", "health", "--ops-addr", ops).wait())
	assert.Zero(t, m.start("hopline", "health", "--ops-addr", strings.Replace(ops, "127.0.0.1", "0.0.0.0", 1)).wait())

	c.location(code, visit...)
	require.Zero(t, first.interrupt())
	_, err := embedded.Find(m.data)
	require.ErrorIs(t, err, embedded.ErrNotRunning)
	assert.NotContains(t, first.out.String(), inBritain)
	assert.NotContains(t, first.out.String(), "level=ERROR")

	second := m.start("hopline")
	c = second.client(key)
	shows(c, 2)
	assert.Equal(t, "https://example.com", c.location(code))
	assert.NotRegexp(t, generatedKey, second.out.String())
	assert.NotRegexp(t, generatedPassword, second.out.String())

	admin := first.await(`E-mail +(\S+)\n`)
	assert.Equal(t, 1, c.signedIn(c.signIn(admin, first.await(generatedPassword))).linkCount())
	resetting := m.start("hopline", "reset-password", admin, "--log-level=warn")
	require.Zero(t, resetting.wait())
	assert.Empty(t, c.signIn(admin, strings.TrimSpace(resetting.out.String())).UserErrors)

	replacing := m.start("hopline", "admin-key")
	require.Zero(t, replacing.wait())
	testenv.Eventually(t, "the old key is refused", func() bool {
		code, _ := c.try(`{ links { totalCount } }`, nil, nil)
		return code == "UNAUTHENTICATED"
	})
	assert.Equal(t, 1, second.client(strings.TrimSpace(replacing.out.String())).linkCount())
}

func testWorkerApart(t *testing.T, m machine) {
	worker := m.start("hopline-worker")
	worker.await(`waiting for hopline to start`)

	owner := m.start("hopline", noWorker)
	key := owner.await(generatedKey)
	guest := m.start("hopline", noWorker)
	code := owner.client(key).mustCreate(vars{"url": "https://example.com/"}).Code
	owner.client(key).location(code)
	guest.client(key).location(code)

	assert.Equal(t, 2, guest.client(key).awaitVisits(code, 2).Clicks)
	assert.Zero(t, m.start("hopline-worker", "health", "--ops-addr", worker.await(`ready" ops=(\S+)\n`)).wait())
	assert.NotRegexp(t, generatedKey, worker.out.String()+guest.out.String())

	assert.Zero(t, guest.interrupt())
	assert.Zero(t, worker.interrupt())
	assert.Equal(t, 1, owner.client(key).linkCount(), "the databases stay with the server that started them")
}

func testSecondInterrupt(t *testing.T, m machine) {
	mongo := testenv.Proxy(t, testenv.MongoURL(t))
	s := m.start("hopline", noWorker, "--mongo-url", mongo.URL, "--redis-url", testenv.Redis(t).URL)
	c := s.client(s.await(generatedKey))
	c.location(c.mustCreate(vars{"url": "https://example.com/"}).Code)
	mongo.Freeze()

	testenv.Eventually(t, "the server ends", func() bool {
		time.Sleep(300 * time.Millisecond)
		return s.cmd.Process.Signal(os.Interrupt) != nil
	})
	assert.Equal(t, 1, s.wait())
	assert.NotContains(t, s.out.String(), "clicks stay in the spool", "it did not wait to find that out")
}

func testMistakes(t *testing.T, m machine) {
	unready := install(t)
	mongo := testenv.Proxy(t, unready.mongoURL)
	mongo.Cut()
	waiting := unready.launch("--mongo-url", mongo.URL)

	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"--help"}, 0, "HOPLINE_BASE_URL"},
		{[]string{"version"}, 0, "hopline "},
		{[]string{"sevre"}, 2, `no command "sevre"`},
		{[]string{"--link-lifetime=soon"}, 2, "HOPLINE_LINK_LIFETIME"},
		{[]string{"--addr", waiting.Addr()}, 1, "HOPLINE_ADDR"},
		{[]string{"health", "--ops-addr", waiting.OpsAddr()}, 1, "not ready"},
		{[]string{"reset-password"}, 2, "hopline reset-password EMAIL"},
		{[]string{"reset-password", "--help"}, 0, "reset-password EMAIL"},
		{[]string{"--help"}, 0, "Import links"},
		{[]string{"import", "--help"}, 0, "-dry-run"},
		{[]string{"shorten", "https://example.com/", "--base-url", waiting.base}, 2, "HOPLINE_API_KEY"},
		{[]string{"demo", "--user"}, 2, "needs an argument: --user"},
		{[]string{"demo", "--user", "owner@example.com"}, 1, "start hopline first"},
		{[]string{"demo", "--log-level=warn", "--user=owner@example.com"}, 1, "start hopline first"},
		{[]string{"admin-key"}, 1, "start hopline first"},
		{[]string{"admin-key", "--admin-api-key", adminAPIKey}, 1, "HOPLINE_ADMIN_API_KEY is set"},
	} {
		p := m.start("hopline", c.args...)
		assert.Equal(t, c.status, p.wait(), c.args)
		assert.Contains(t, p.out.String(), c.says)
	}
	assert.NoDirExists(t, filepath.Join(m.data, "stores"), "none of these starts a database")
}
