// Package property runs property-based tests from a fixed seed, so that every run tries the same cases.
// The flags -rapid.seed=0 and -rapid.checks=10000 try others.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// These run before the command line is parsed, which can therefore overrule them.
var _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")

// Check fails the test with the smallest case that it finds in which the property does not hold.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
