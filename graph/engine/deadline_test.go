package engine

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestATimeoutNamesTheConfiguredDeadline(t *testing.T) {
	t.Parallel()
	for _, mutation := range []string{"", "createLink"} {
		e := &execution{handler: &handler{opts: Options{Deadline: 2500 * time.Millisecond}}, mutation: mutation}
		assert.ErrorContains(t, e.stopError(context.DeadlineExceeded), "the limit is 2.5 seconds.")
	}
}
