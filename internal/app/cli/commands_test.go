package cli_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/app/config"
)

// runLine runs the words that follow "hopline".
func (s *shell) runLine(line string) outcome {
	s.env["HOPLINE_DATA_DIR"] = s.dir
	return s.runProgram(config.Server, strings.Fields(line)...)
}

func TestFlagsGoBeforeBetweenAndAfterTheWordsOfACommand(t *testing.T) {
	t.Parallel()
	ops := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(ops.Close)
	s, addr := newUncalled(t), ops.Listener.Addr().String()
	for _, line := range []string{"health --ops-addr " + addr, "--ops-addr " + addr + " health", "--open-signup health --ops-addr=" + addr} {
		assert.Equal(t, "ready\n", s.runLine(line).exits(0), line)
	}
	other := t.TempDir()
	for _, line := range []string{"--data-dir D queues pause clicks", "queues --data-dir D pause clicks", "queues pause --data-dir D clicks"} {
		s.runLine(strings.Replace(line, "D", other, 1)).exits(1, "no Redis is running in "+other)
	}
	s = newInstallation(t)
	assert.Equal(t, "https://go.example/spring\n", s.runLine("--alias spring shorten https://example.com/").exits(0))
	assert.Contains(t, s.runLine("export --by month --no-bom stats --from 2030-01-01").exits(0), "2030-01")
}

func TestEachCommandHasItsOwnHelp(t *testing.T) {
	t.Parallel()
	s := newUncalled(t)
	for line, c := range map[string]struct{ has, lacks string }{
		"--help":               {"HOPLINE_ADDR (default: 127.0.0.1:8080)", "--dry-run"},
		"help backup":          {"hopline backup FILE", "--addr"},
		"--help restore":       {"--redis-url-file", "--addr"},
		"demo -h":              {"--user EMAIL", "--quota"},
		"queues retry --help":  {"hopline queues retry QUEUE ID", "--mongo-url"},
		"import --help":        {"--map FIELD=COLUMN", "--mongo-url"},
		"export clicks --help": {"--time-zone ZONE", "--search"},
	} {
		help := s.runLine(line).exits(0)
		assert.Contains(t, help, c.has, line)
		assert.NotContains(t, help, c.lacks, line)
	}
	help := s.runProgram(config.Worker, "--help").exits(0)
	assert.Contains(t, help, "HOPLINE_OPS_ADDR (default: 127.0.0.1:9465)")
	assert.NotContains(t, help, "--addr")
	assert.Regexp(t, `^hopline \S+, go`, s.runLine("version").exits(0))
	assert.Equal(t, s.runLine("version").exits(0), s.runLine("--version").exits(0))
}

func TestAMalformedCommandLineExitsWith2AndPrintsNoSecret(t *testing.T) {
	t.Parallel()
	s := newUncalled(t)
	for line, cause := range map[string]string{
		"sevre":                           `no command "sevre"`,
		"queues stop clicks":              `no command "stop"`,
		"queues pause":                    "hopline queues pause QUEUE",
		"backup a b":                      "hopline backup FILE",
		"version 2":                       "hopline version",
		"completion tcsh":                 "tcsh",
		"demo --user=":                    "--user",
		"export --mongo-url=hunter2":      "unknown flag: --mongo-url",
		"--admin-key=hunter2":             "unknown flag: --admin-key",
		"-admin-api-key=hunter2":          "two dashes",
		"--admin-api-key= hunter2":        "--name=value",
		"doctor --admin-api-key= hunter2": "hopline doctor",
		"doctor --admin-api-key hunter2":  "32 or more",
	} {
		got := s.runLine(line)
		assert.Empty(t, got.exits(2, cause), line)
		assert.NotContains(t, got.err, "hunter2")
	}
	s.runProgram(config.Worker, "migrate").exits(2, `hopline-worker: there is no command "migrate"`)
}

func TestShellsCompleteCommandsFlagsAndChoices(t *testing.T) {
	t.Parallel()
	s := newUncalled(t)
	for _, shell := range []string{"bash", "zsh", "fish"} {
		assert.Contains(t, s.runLine("completion "+shell).exits(0), "__complete")
	}
	for typed, want := range map[string]string{
		"reb":                  "rebuild-stats",
		"queues pa":            "pause",
		"export cl":            "clicks",
		"import --dry":         "--dry-run",
		"export --format=":     "csv\njsonl",
		"import --conflicts=":  "skip\nupdate\nnew-code",
		"--log-level=":         "debug\ninfo\nwarn\nerror",
		"doctor --log-format=": "text\njson",
	} {
		assert.Regexp(t, "^"+want+"\n:", s.runLine("__completeNoDesc "+typed).exits(0), typed)
	}
}
