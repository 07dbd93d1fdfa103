package admission_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hopline/internal/dev/testenv/property"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

const mb = 1 << 20

func admit(t *testing.T, b *admission.Budget, holder string, bytes int) (context.Context, func()) {
	t.Helper()
	ctx, end, err := b.Admit(t.Context(), caller(holder), bytes)
	require.NoError(t, err)
	return ctx, end
}

func assertRefused(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	assert.Equal(t, code, fault.CodeOf(err))
	assert.ErrorContains(t, err, words)
}

func TestARequestWaitsBrieflyForItsHoldersShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := admission.New(admission.Options{})
		_, end := admit(t, b, "a", 50*mb)

		began := time.Now()
		_, _, err := b.Admit(t.Context(), caller("a"), mb)
		assertRefused(t, err, fault.RateLimited, "96 MB")
		assert.Less(t, time.Since(began), time.Second)

		time.AfterFunc(100*time.Millisecond, end)
		admit(t, b, "a", 2*mb)
		assert.Equal(t, 2*mb, b.Held())
	})
}

func TestAHolderRuns64RequestsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := admission.New(admission.Options{})
		var last context.Context
		for range 64 {
			last, _ = admit(t, b, "a", 1000)
		}
		_, _, err := b.Admit(t.Context(), caller("a"), 1000)
		assertRefused(t, err, fault.RateLimited, "64 requests")
		admit(t, b, "b", 1000)

		require.NoError(t, admission.UseMemory(last, 10))
		admission.Stream(last)
		require.NoError(t, admission.UseMemory(last, 1000*mb), "a stream keeps nothing more")
		assert.Equal(t, 64*1000+10, b.Held())
		admit(t, b, "a", 1000)
	})
}

func TestGreedyHoldersLeaveRoomForOrdinaryRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := admission.New(admission.Options{})
		admit(t, b, "a", 96*mb)
		admit(t, b, "b", 16*mb)
		_, _, err := b.Admit(t.Context(), caller("c"), 5*mb)
		assertRefused(t, err, fault.Unavailable, "128 MB")

		ctx, _ := admit(t, b, "c", 64<<10)
		assert.NoError(t, admission.UseMemory(ctx, 3*mb))
	})
}

func TestStreamsKeepNoLargeRequestOutAndUnauthenticatedCallersShareAQuarter(t *testing.T) {
	b := admission.New(admission.Options{Wait: time.Nanosecond})
	download, _ := admit(t, b, "a", 1000)
	require.NoError(t, admission.UseMemory(download, 60*mb))
	admission.Stream(download)
	admit(t, b, "a", 10*mb)

	for i := range byte(33) {
		_, _, err := b.Admit(t.Context(), caller(fmt.Sprint("address:", i)), mb)
		if i < 32 {
			require.NoError(t, err)
		} else {
			assertRefused(t, err, fault.Unavailable, "without a credential may take 32 MB")
		}
	}
	admit(t, b, "b", mb)
}

func TestARequestThatCannotGrowBeginsNoMoreWork(t *testing.T) {
	b := admission.New(admission.Options{})
	alone, end := admit(t, b, "a", mb)
	require.NoError(t, admission.UseMemory(alone, 90*mb))
	beside, _ := admit(t, b, "a", 1000)
	_, err := admission.Turn(beside, admission.LargeCall)
	assertRefused(t, err, fault.RateLimited, "96 MB")
	assertRefused(t, admission.UseMemory(beside, 10*mb), fault.RateLimited, "96 MB")
	assertRefused(t, admission.UseMemory(alone, 10*mb), fault.TooComplex, "96 MB")

	_, err = admission.Turn(alone, admission.SmallCall)
	assertRefused(t, err, fault.TooComplex, "96 MB")
	end()
	assert.Equal(t, 1000, b.Held())
	assert.NoError(t, admission.UseMemory(t.Context(), 1000*mb), "a worker has no limit")
}

func TestABudgetIsNeverOverdrawnAndComesBackWhole(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		b := admission.New(admission.Options{Wait: time.Nanosecond})
		requests, ends := []context.Context{t.Context()}, []func(){func() {}}
		size := rapid.OneOf(rapid.IntRange(0, 256<<10), rapid.IntRange(0, 100*mb))
		t.Repeat(map[string]func(*rapid.T){
			"admit": func(t *rapid.T) {
				if ctx, end, err := b.Admit(t.Context(), caller(rapid.StringMatching("[abc]?").Draw(t, "holder")), size.Draw(t, "size")); err == nil {
					requests, ends = append(requests, ctx), append(ends, end)
				}
			},
			"keep": func(t *rapid.T) {
				_ = admission.UseMemory(rapid.SampledFrom(requests).Draw(t, "request"), size.Draw(t, "size"))
			},
			"stream": func(t *rapid.T) { admission.Stream(rapid.SampledFrom(requests).Draw(t, "request")) },
			"end":    func(t *rapid.T) { rapid.SampledFrom(ends).Draw(t, "request")() },
			"":       func(t *rapid.T) { require.LessOrEqual(t, b.Held(), admission.DefaultMemory) },
		})
		for _, end := range ends {
			end()
		}
		require.Zero(t, b.Held())
	})
}

func TestAHoldersLongQueueDelaysAnotherByOneTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := admission.NewFairSemaphore(1, 1)
		work := func(holder string) {
			done, err := turns.Wait(t.Context(), holder)
			assert.NoError(t, err)
			time.Sleep(time.Second)
			done()
		}
		var greedy sync.WaitGroup
		for range 100 {
			greedy.Go(func() { work("a") })
		}
		synctest.Wait()
		began := time.Now()
		work("b")
		assert.Equal(t, 2*time.Second, time.Since(began))

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := turns.Wait(ctx, "a")
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		greedy.Wait()
		assert.Equal(t, 101*time.Second, time.Since(began))
	})
}

// caller is its own holder. It is unknown if it is named by an address, or not at all.
type caller string

func (c caller) Holder() string { return string(c) }
func (c caller) Unknown() bool  { return c == "" || strings.HasPrefix(string(c), "address:") }
