package live_test

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/access"
	"hopline/internal/analytics"
	"hopline/internal/fault"
	"hopline/internal/live"
)

// These tests are about timing, so they have a feed in memory and a fake clock. The API's tests use the real feed.
type feed struct {
	mu      sync.Mutex
	clicks  map[access.WorkspaceID]int
	failure error
	reads   int
}

func newHub() (*live.Hub, *feed) {
	f := &feed{clicks: map[access.WorkspaceID]int{}}
	return live.New(live.Options{Feed: f.page}), f
}

func (f *feed) page(_ context.Context, caller access.Caller, q analytics.FeedQuery) (*analytics.FeedPage, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reads++
	if err := caller.Require(access.ReadStats); err != nil {
		return nil, err
	}
	from, _ := strconv.Atoi(q.After)
	length := f.clicks[caller.Workspace]
	to := min(from+q.First, length)
	page := &analytics.FeedPage{EndCursor: strconv.Itoa(to), LatestCursor: strconv.Itoa(length), HasNext: to < length}
	for i := from; i < to; i++ {
		page.Entries = append(page.Entries, analytics.Entry{Cursor: strconv.Itoa(i + 1)})
	}
	return page, f.failure
}

// run makes a change, lets a second pass, and returns how many reads there were in it.
func (f *feed) run(change func()) int {
	f.mu.Lock()
	change()
	f.reads = 0
	f.mu.Unlock()
	time.Sleep(time.Second)
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reads
}

func callerIn(workspace access.WorkspaceID) access.Caller {
	return access.Caller{ID: "key:" + string(workspace), Workspace: workspace, Scopes: []access.Scope{access.ReadStats}}
}

type reader struct {
	cursors chan string
	ended   chan error
}

// follow reads until room clicks wait in the reader.
func follow(ctx context.Context, t *testing.T, hub *live.Hub, workspace access.WorkspaceID, after string, room int) reader {
	t.Helper()
	clicks, err := hub.Subscribe(ctx, callerIn(workspace), live.Query{After: after})
	require.NoError(t, err)
	r := reader{make(chan string, room), make(chan error, 1)}
	go func() {
		for entry, err := range clicks {
			if err != nil {
				r.ended <- err
				return
			}
			select {
			case r.cursors <- entry.Cursor:
			case <-ctx.Done():
			}
		}
	}()
	return r
}

func (r reader) gets(t *testing.T, from, to int) {
	t.Helper()
	for i := from; i <= to; i++ {
		require.Equal(t, strconv.Itoa(i), <-r.cursors)
	}
	assert.Empty(t, r.cursors)
}

func TestSubscribersShareOnePollAndGetEachClickOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		hub, f := newHub()
		f.clicks["a"] = 10
		ctx, leave := context.WithCancel(t.Context())
		var readers []reader
		for range 20 {
			readers = append(readers, follow(ctx, t, hub, "a", "", 3000))
		}
		resumed := follow(ctx, t, hub, "a", "4", 3000)
		f.run(func() {})
		assert.Equal(t, 4, f.run(func() {}), "one poll, four times a second")

		other := follow(ctx, t, hub, "b", "", 1)
		assert.LessOrEqual(t, f.run(func() { f.clicks["a"] = 2510 }), 10)
		for _, r := range readers {
			r.gets(t, 11, 2510)
		}
		resumed.gets(t, 5, 2510)
		assert.Empty(t, other.cursors)

		leave()
		synctest.Wait()
		assert.Zero(t, f.run(func() {}), "nobody is left to poll for")
	})
}

func TestNothingIsReadAheadForAStalledReader(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		hub, f := newHub()
		stalled := follow(t.Context(), t, hub, "a", "", 0)
		assert.Equal(t, 1, f.run(func() { f.clicks["a"] = 5000 }))

		quick := follow(t.Context(), t, hub, "a", "0", 5000)
		quick.gets(t, 1, 5000)
		stalled.gets(t, 1, 5000)
		hub.Close()
		f.run(func() {})
	})
}

func TestAnOutageIsWaitedOutAndARefusalEndsTheSubscription(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		hub, f := newHub()
		r := follow(t.Context(), t, hub, "a", "", 10)
		f.run(func() { f.clicks["a"], f.failure = 2, context.DeadlineExceeded })
		assert.Empty(t, r.cursors)
		f.run(func() { f.failure = nil })
		r.gets(t, 1, 2)

		gone := fault.New(fault.BadRequest, "No such link.")
		f.run(func() { f.failure = gone })
		assert.ErrorIs(t, <-r.ended, gone)
	})
}

func TestACallerIsAuthorisedAndLimitedByThemselves(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		hub, _ := newHub()
		try := func(caller access.Caller) fault.Code {
			_, err := hub.Subscribe(t.Context(), caller, live.Query{})
			return fault.CodeOf(err)
		}
		ctx, leave := context.WithCancel(t.Context())
		follow(ctx, t, hub, "a", "", 1)
		assert.Equal(t, fault.Forbidden, try(access.Caller{ID: "key:blind", Workspace: "a"}))

		for range live.MaxPerCaller - 1 {
			require.Empty(t, try(callerIn("a")))
		}
		assert.Equal(t, fault.RateLimited, try(callerIn("a")))
		assert.Empty(t, try(callerIn("b")))
		leave()
		synctest.Wait()
		assert.Empty(t, try(callerIn("a")))
	})
}

func TestClosingEndsEverythingThoughAConnectionLingers(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		hub, _ := newHub()
		r := follow(t.Context(), t, hub, "a", "", 1)
		connection, leave, err := hub.Connect(t.Context(), callerIn("a"))
		require.NoError(t, err)
		defer leave()

		hub.Close()
		require.ErrorIs(t, <-r.ended, live.ErrClosed)
		require.ErrorIs(t, context.Cause(connection), live.ErrClosed)
		_, err = hub.Subscribe(t.Context(), callerIn("a"), live.Query{})
		assert.ErrorIs(t, err, live.ErrClosed)
	})
}
