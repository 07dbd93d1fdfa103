package main

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"hopline/internal/dev/harness"
	"hopline/internal/ops/embedded/child"
)

// process is a server or a worker. It keeps its addresses and its folder through restarts.
type process struct {
	name, program, dir string
	address, ops       string
	settings           []string

	running *child.Process
	// pid is that of the latest run, for a watcher that outlasts it.
	pid atomic.Int64
	// inService is the result of the load balancer's last probe.
	inService atomic.Bool
	// served counts the redirects that came from this run of the program.
	served atomic.Int64
}

// launch starts the program. The settings apply to this run of it alone.
func (p *process) launch(ctx context.Context, settings ...string) (err error) {
	p.served.Store(0)
	p.running, err = child.Start(ctx, child.Spec{
		Name: p.name, Dir: p.dir, Path: "env", Args: slices.Concat(p.settings, settings, []string{p.program}),
	})
	if err == nil {
		p.pid.Store(int64(p.running.PID()))
	}
	return err
}

func (p *process) status(ctx context.Context, path string) int {
	status, _ := fetch(ctx, p.ops, path, http.Header{})
	return status
}

func (p *process) awaitReady(ctx context.Context) error {
	return harness.Await(ctx, timeout, p.name+" is ready", func() (bool, error) {
		select {
		case <-p.running.Exited():
			return false, p.running.Failure()
		default:
			return p.status(ctx, "/readyz") == http.StatusOK, nil
		}
	})
}

func (p *process) kill() {
	if p.running != nil {
		p.running.Kill()
	}
}

// spoolFiles returns the batches on a server's disk.
func (p *process) spoolFiles() []string {
	files, _ := filepath.Glob(filepath.Join(p.dir, "spool", "*", "*.batch")) // The pattern is valid.
	return files
}

func (p *process) log() ([]byte, error) { return os.ReadFile(filepath.Join(p.dir, p.name+".log")) }
