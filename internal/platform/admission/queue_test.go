package admission_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

func TestARequestIsRefusedWithinASecondHoweverManyQueuesItMeets(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		own, shared := admission.PerHolderQueue(1, "Yours."), admission.SharedQueue(1, 1, "The server's.")
		ahead, err := own.Wait(t.Context(), "a")
		require.NoError(t, err)
		time.AfterFunc(400*time.Millisecond, ahead) // The clock is a fake one.
		_, err = shared.Wait(t.Context(), "b")
		require.NoError(t, err)

		ctx := admission.WithWait(t.Context(), 0)
		began := time.Now()
		_, err = own.Wait(ctx, "a")
		require.NoError(t, err)
		_, err = shared.Wait(ctx, "a")
		assert.Equal(t, fault.Unavailable, fault.CodeOf(err))
		assert.Equal(t, 500*time.Millisecond, time.Since(began))
		assert.Equal(t, time.Second, fault.All(err)[0].RetryAfter)

		_, err = own.Wait(ctx, "a")
		assert.Equal(t, fault.RateLimited, fault.CodeOf(err))
		_, err = own.Wait(ctx, "c")
		assert.NoError(t, err, "a free turn is taken however long the request has waited")

		admission.RenewWait(ctx)
		began = time.Now()
		_, err = shared.Wait(ctx, "a")
		assert.Error(t, err)
		assert.Equal(t, 500*time.Millisecond, time.Since(began))
	})
}
