package app

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"hopline/internal/app/config"
	"hopline/internal/auth/password"
	"hopline/internal/platform/telemetry"
)

// SetUpProcess configures what is global to a process: the default logger, the garbage collector
// and signals. It returns the options for production. Tests build their own.
func SetUpProcess(cfg *config.Config) Options {
	logger := telemetry.NewLogger(os.Stderr, cfg.LogLevel, cfg.LogFormat == "json")
	slog.SetDefault(logger)
	for _, warning := range cfg.Warnings {
		logger.Warn(warning)
	}

	limitMemory(memoryLimit(cfg))
	exitOnSecondSignal(logger)
	return Options{Config: cfg, Out: os.Stdout, Logger: logger, Now: time.Now, PasswordCost: password.Standard}
}

// exitOnSecondSignal lets the user cut short the graceful shutdown that the first signal starts.
func exitOnSecondSignal(logger *slog.Logger) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Ctrl-C also ends a tee or pager that reads the log. The process must survive that, to store its last clicks.
	signal.Ignore(syscall.SIGPIPE)
	go func() {
		<-signals
		logger.Info("stopping; press Ctrl-C again to stop at once")
		// One Ctrl-C can arrive twice: from the terminal, and passed on by make or a container's init.
		for first := time.Now(); time.Since(first) < 200*time.Millisecond; {
			<-signals
		}
		os.Exit(1)
	}()
}

// release is the tag or commit, which the Makefile sets through the linker.
var release string

// Version returns the release, or else the version that the Go tool stamped into the binary.
func Version() string {
	stamped := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		stamped = info.Main.Version
	}
	return fmt.Sprintf("%s, %s %s/%s", cmp.Or(release, stamped), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
