package child

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hopline/internal/ops/embedded/filelock"
)

// StopLeftover stops the server that an earlier parent left running in spec's folder, if any.
// The caller must know that this parent is gone.
func StopLeftover(ctx context.Context, spec Spec) error {
	pidFile, err := lockPIDFile(ctx, spec)
	if err != nil {
		return err
	}
	return filelock.Release(pidFile)
}

// lockPIDFile stops any earlier run, and returns the server's pid file, locked and empty, for the
// next child to inherit.
//
// Only the child that wrote the pid in that file holds its lock. So while the lock is taken the pid
// is that child's, and once it is free the pid may be anybody's and is never signalled.
func lockPIDFile(ctx context.Context, spec Spec) (*os.File, error) {
	pidFile, err := filelock.Open(spec.pidPath())
	if err != nil {
		return nil, fmt.Errorf("open the pid file of %s: %w", spec.Name, err)
	}
	began, asked := time.Now(), false
	err = filelock.Wait(ctx, pidFile, func() error {
		switch waited := time.Since(began); {
		case waited > 2*stopGrace:
			return fmt.Errorf("an earlier %s will not stop: end the process that has %s open", spec.Name, spec.pidPath())
		case waited > stopGrace:
			signalRecorded(spec, syscall.SIGKILL)
		case !asked:
			asked = signalRecorded(spec, syscall.SIGTERM, syscall.SIGCONT)
		}
		return nil
	})
	if err == nil {
		err = pidFile.Truncate(0)
	}
	if err != nil {
		pidFile.Close()
		return nil, err
	}
	return pidFile, nil
}

// signalRecorded signals the process in the pid file. It reports false if there is none yet.
func signalRecorded(spec Spec, signals ...syscall.Signal) bool {
	text, err := os.ReadFile(spec.pidPath())
	if err != nil {
		return false
	}
	line, whole := strings.CutSuffix(string(text), "\n")
	pid, err := strconv.Atoi(line)
	if !whole || err != nil || pid <= 1 {
		return false
	}
	for _, sig := range signals {
		_ = syscall.Kill(pid, sig) // The lock tells whether it worked.
	}
	return true
}
