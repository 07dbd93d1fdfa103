package fault_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/platform/fault"
)

func TestADurationIsWordedAndRoundedUp(t *testing.T) {
	for text, want := range map[string]string{
		"1ms": "1 second", "59s": "59 seconds", "59.5s": "1 minute", "61s": "2 minutes", "59m1s": "1 hour", "2h1m": "2 hours 1 minute",
	} {
		d, _ := time.ParseDuration(text)
		assert.Equal(t, want, fault.Duration(d), text)
	}
}
