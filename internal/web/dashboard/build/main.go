// Command build builds the dashboard for the server to embed, unless no source has changed.
// Given the names of scripts in package.json, it runs those instead.
//
// It is run from the repository's root. It gets Node.js and the packages if they are missing.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"hopline/internal/ops/embedded/program"
	"hopline/internal/platform/fault"
)

const (
	ui     = "internal/web/dashboard/ui"
	built  = "internal/web/dashboard/built"
	schema = "schema.graphqls"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if scripts := os.Args[1:]; len(scripts) > 0 {
		err = runScripts(ctx, scripts...)
	} else {
		err = buildIfStale(".", func() error { return runScripts(ctx, "build") })
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dashboard:", err)
		os.Exit(1)
	}
}

func runScripts(ctx context.Context, scripts ...string) error {
	node, err := program.Node(ctx, slog.Default())
	if err != nil {
		return err
	}
	// npm, and every tool that it starts, looks for node on PATH.
	if onPath, _ := exec.LookPath("node"); onPath != node.Path {
		if err := os.Setenv("PATH", filepath.Dir(node.Path)+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
			return err
		}
	}
	if !installed(os.DirFS(ui)) {
		slog.Info("installing the dashboard's packages")
		if err := npm(ctx, "ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"); err != nil {
			return err
		}
	}
	for _, script := range scripts {
		if err := npm(ctx, "run", script); err != nil {
			return err
		}
	}
	return nil
}

func npm(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, "npm", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = ui, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // npm passes this on, which it cannot do with a kill.
	return fault.Wrap(cmd.Run(), "%s, in %s", cmd, ui)
}
