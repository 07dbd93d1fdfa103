package testenv

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"

	"hopline/internal/platform/mongodb"
)

// unstoppable lists the goroutines that libraries start and offer no way to stop.
var unstoppable = []goleak.Option{
	// CertMagic keeps a rate limiter for each ACME account in a private global map.
	goleak.IgnoreAnyFunction("github.com/caddyserver/certmagic.(*RingBufferRateLimiter).loop"),
	// An otter cache stops its goroutine only when it is collected, which any pending timer can put off.
	goleak.IgnoreAnyFunction("github.com/maypok86/otter/v2.periodicCleanUp[...]"),
	// Pebble, the ACME server of the tests, reads from a private channel that it never closes.
	goleak.IgnoreAnyFunction("github.com/letsencrypt/pebble/v2/va.VAImpl.processTasks"),
}

// Main runs a package's tests, removes what they left in MongoDB, and exits. It fails if the tests
// passed but left a goroutine running. Use it in every package that uses a store or starts goroutines:
//
//	func TestMain(m *testing.M) { testenv.Main(m) }
func Main(m *testing.M) {
	// The servers that tests start must not send traces to the developer's own collector.
	os.Unsetenv("OTEL_EXPORTER_OTLP_ENDPOINT")
	os.Unsetenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
	// Tests assert no speed, and under the race detector on a busy machine a call can outlast
	// the usual deadlines. The drill checks those, on the built program.
	mongodb.Timeout, mongodb.VisitTimeout = 20*time.Second, 5*time.Second
	code := m.Run()
	err := closeShared()
	if code == 0 {
		err = errors.Join(err, findLeaks(timeout))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "after the tests:", err)
		code = 1
	}
	os.Exit(code)
}

// findLeaks lists the goroutines that are still running after the wait. goleak alone waits less
// than a second, which is too short for a busy machine.
func findLeaks(wait time.Duration) error {
	for deadline := time.Now().Add(wait); ; {
		if err := goleak.Find(unstoppable...); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
