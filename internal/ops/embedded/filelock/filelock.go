// Package filelock locks open files with flock(2).
//
// A lock lasts while any process has that open file, and ends however the last one dies. So a
// child can inherit a lock, and a lock that is held proves that its holder is alive.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// Open opens the file at path for locking, and creates it if need be, private to the user.
func Open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}

// Held reports whether the lock on f is taken. Several callers at once do not see each other.
func Held(f *os.File) (bool, error) {
	free, err := try(f, syscall.LOCK_SH)
	if free {
		err = syscall.Flock(int(f.Fd()), syscall.LOCK_UN)
	}
	return !free, err
}

// Wait takes the lock on f. Each time it finds the lock taken it calls busy, and gives up if
// that returns an error.
func Wait(ctx context.Context, f *os.File, busy func() error) error {
	for {
		if taken, err := try(f, syscall.LOCK_EX); taken || err != nil {
			return err
		}
		if err := busy(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for the process that holds %s: %w", f.Name(), context.Cause(ctx))
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// Release ends the lock and closes f. Closing alone would leave the lock with any child that
// has f, even one that another goroutine has only just forked.
func Release(f *os.File) error {
	return errors.Join(syscall.Flock(int(f.Fd()), syscall.LOCK_UN), f.Close())
}

func try(f *os.File, how int) (bool, error) {
	switch err := syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB); {
	case err == nil:
		return true, nil
	case errors.Is(err, syscall.EWOULDBLOCK):
		return false, nil
	default:
		return false, fmt.Errorf("lock %s: %w", f.Name(), err)
	}
}
