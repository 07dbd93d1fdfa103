// Package testenv gives tests real MongoDB and Redis servers, ways to break them, and a clock.
//
// Each test gets a database and a Redis of its own, so tests can run in parallel. A store that
// cannot be started fails the test; it is never skipped or faked. No server outlives the test
// binary, however that ends.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// timeout bounds a wait. It is long because a busy machine must not fail a test.
const timeout = 30 * time.Second

// Eventually waits until cond holds, and fails the test if it has not within 30 seconds.
// It calls cond on the test's own goroutine, so cond may use require.
func Eventually(t testing.TB, what string, cond func() bool) {
	t.Helper()
	EventuallyWithin(t, timeout, what, cond)
}

// EventuallyWithin is [Eventually] with another limit, for work that the race detector slows to many seconds.
func EventuallyWithin(t testing.TB, limit time.Duration, what string, cond func() bool) {
	t.Helper()
	for began := time.Now(); !cond(); {
		waited := time.Since(began)
		if waited > limit {
			t.Fatalf("gave up after %s waiting for: %s", limit, what)
		}
		// cond is often a query, so the interval grows to leave CPU for other tests.
		time.Sleep(min(10*time.Millisecond+waited/2, 150*time.Millisecond))
	}
}

// SharedData returns the path of rel in the folder ../shared/data beside the checkout.
// That data is not part of the repository, so the test is skipped where it is absent.
func SharedData(t testing.TB, rel string) string {
	t.Helper()
	path := filepath.Join(moduleRoot(t), "..", "shared", "data", filepath.FromSlash(rel))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("this test reads data that is not part of the repository: %v", err)
	}
	return path
}

// moduleRoot returns the nearest folder at or above the working one that holds a go.mod.
func moduleRoot(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatalf("find the checkout: %v", err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			t.Skip("this test reads data beside the checkout, and is running outside one")
		}
		dir = parent
	}
}
