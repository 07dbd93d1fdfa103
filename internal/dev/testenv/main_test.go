package testenv

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func blockUntilClosed(done chan struct{}) { <-done }

func TestALeakedGoroutineIsNamed(t *testing.T) {
	done := make(chan struct{})
	defer close(done)
	go blockUntilClosed(done)
	assert.ErrorContains(t, findLeaks(0), "created by hopline/internal/dev/testenv.TestALeakedGoroutineIsNamed")
}
