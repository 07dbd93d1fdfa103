package cli_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/app"
	"hopline/internal/app/cli"
	"hopline/internal/app/config"
	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/integration/exporter"
	"hopline/internal/integration/importer"
	"hopline/internal/link/store"
	"hopline/internal/platform/disk"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
	"hopline/internal/web/rest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A shell runs commands against one server, in a folder of its own.
type shell struct {
	t        *testing.T
	ctx      context.Context
	env      map[string]string
	dir      string
	input    string
	terminal bool
	// meanwhile is what happens during a pause, which takes no time.
	meanwhile func()
}

func newShell(t *testing.T, handler http.Handler) *shell {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &shell{
		t: t, ctx: t.Context(), dir: t.TempDir(), meanwhile: func() {},
		env: map[string]string{"HOPLINE_BASE_URL": server.URL + "/shorts/", "HOPLINE_API_KEY": "owner"},
	}
}

// newInstallation puts the real API behind any proxies. Its worker runs while a command pauses.
func newInstallation(t *testing.T, proxies ...func(http.Handler) http.Handler) *shell {
	t.Helper()
	db, logger := testenv.MigratedMongo(t, store.Schema, click.Schema, ledger.Schema, importer.Schema), testenv.Logger(t)
	now := testenv.NewClock(time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)).Now
	links := linktest.New(t, db, blocklist.New(db, logger, now), now, store.Options{BaseURL: "https://go.example"})
	stats := stats.New(ledger.New(db, ledger.Options{Inbox: click.NewInbox(db, now), Links: links.Totals, Now: now, Logger: logger}), links.Totals, now)
	imports := importer.New(db, importer.Options{Links: links.Store, Disk: disk.NewGuard(db, disk.Options{Now: now}), Now: now, Logger: logger})
	handler := rest.New(rest.Options{BasePath: "/shorts", Links: links.Service, Analytics: stats, Imports: imports, Exports: exporter.New(exporter.Options{Links: links.Store, Analytics: stats, Conversions: conversion.NewService(db, links.Store, nil), Now: now}), Now: now, Guard: middleware.New(middleware.Options{
		Log: logger, Client: func(*http.Request) netip.Addr { return netip.MustParseAddr("192.0.2.1") },
		Authenticate: func(_ context.Context, key string, _ auth.WorkspaceID, _ netip.Addr) (auth.Caller, error) {
			if key != "owner" {
				return auth.Caller{}, fault.New(fault.Unauthenticated, "The key is wrong.")
			}
			return auth.Caller{ID: key, Workspace: "acme", Scopes: auth.AllScopes()}, nil
		},
	})})
	for _, proxy := range proxies {
		handler = proxy(handler)
	}
	s := newShell(t, handler)
	s.meanwhile = func() {
		for _, job := range imports.Jobs() {
			require.NoError(t, job.Run(t.Context(), nil))
		}
	}
	return s
}

type outcome struct {
	t        *testing.T
	status   int
	out, err string
}

func (s *shell) run(name string, args ...string) outcome {
	return s.runProgram(config.Server, append([]string{name}, args...)...)
}

func (s *shell) runProgram(program config.Program, args ...string) outcome {
	var out, errs strings.Builder
	var environ []string
	for name, value := range s.env {
		environ = append(environ, name+"="+value)
	}
	err := cli.Run(s.ctx, program, args, cli.Console{
		Environ: environ,
		SetUp: func(cfg *config.Config) app.Options {
			return app.Options{Config: cfg, Out: &out, Logger: testenv.Logger(s.t), Now: time.Now}
		},
		In: strings.NewReader(s.input), Out: &out, Err: &errs, Terminal: s.terminal,
		After: func(time.Duration) <-chan time.Time {
			s.meanwhile()
			return time.After(0)
		},
	})
	return outcome{s.t, cli.ExitStatus(err), out.String(), errs.String()}
}

// exits checks the status and what standard error says, and returns standard output.
func (o outcome) exits(status int, says ...string) string {
	o.t.Helper()
	require.Equal(o.t, status, o.status, o.err)
	for _, text := range says {
		assert.Contains(o.t, o.err, text)
	}
	return o.out
}

func (s *shell) path(name string) string { return filepath.Join(s.dir, name) }

func (s *shell) write(name, text string) string {
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(text), 0o600))
	return s.path(name)
}

func (s *shell) read(name string) string {
	text, err := os.ReadFile(s.path(name))
	require.NoError(s.t, err)
	return string(text)
}
