package live_test

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/live"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// These tests are about timing, so they have a feed in memory and a fake clock. The API's tests use the real feed.
type feed struct {
	mu            sync.Mutex
	clicks        map[auth.WorkspaceID]int
	failure       error
	reads, served int
	// Each run is a round. rounds has the last one that changed each workspace.
	round  int64
	rounds map[ledger.Stream]int64
}

func newHub() (*live.Hub, *feed) {
	f := &feed{clicks: map[auth.WorkspaceID]int{}, rounds: map[ledger.Stream]int64{}}
	return live.New(live.Options{Feed: f.page, Ledger: f}), f
}

// inBubble lets the hub's timers run out after the test, as its fake clock would stop at once.
func inBubble(t *testing.T, test func(*testing.T)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Second) })
		test(t)
	})
}

func (f *feed) Progress(context.Context) (ledger.Progress, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return ledger.Progress{f.round}, nil
}

func (f *feed) ChangedBetween(_ context.Context, seen, _ ledger.Progress, streams []ledger.Stream) ([]ledger.Stream, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(streams, func(s ledger.Stream) bool { return f.rounds[s] <= seen[0] }), nil
}

func (f *feed) page(_ context.Context, caller auth.Caller, q stats.FeedQuery) (*stats.FeedPage, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reads++
	if err := caller.Require(auth.ReadStats); err != nil {
		return nil, err
	}
	from, _ := strconv.Atoi(q.After)
	length := f.clicks[caller.Workspace]
	if q.Link != nil {
		length = 0
	}
	to := min(from+q.First, length)
	page := &stats.FeedPage{EndCursor: strconv.Itoa(to), LatestCursor: strconv.Itoa(length), HasNext: to < length}
	for i := from; i < to; i++ {
		page.Entries = append(page.Entries, stats.Entry{Cursor: strconv.Itoa(i + 1), Tags: []click.TagKey{click.KeyOfTag("#" + strconv.Itoa(i+1))}})
	}
	f.served += len(page.Entries)
	return page, f.failure
}

// run makes a change, lets a second pass, and returns how many reads there were in it.
func (f *feed) run(change func()) int {
	synctest.Wait()
	f.mu.Lock()
	before := maps.Clone(f.clicks)
	change()
	f.round++
	for workspace, clicks := range f.clicks {
		if clicks != before[workspace] {
			f.rounds[ledger.OfWorkspace(workspace)] = f.round
		}
	}
	f.reads = 0
	f.mu.Unlock()
	time.Sleep(time.Second)
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reads
}

func callerIn(workspace auth.WorkspaceID) auth.Caller {
	return auth.Caller{ID: "key:" + string(workspace), Workspace: workspace, Scopes: []auth.Scope{auth.ReadStats}, Quota: auth.Quota{Account: string(workspace)}}
}

type reader struct {
	cursors chan string
	ended   chan error
}

// follow reads until room clicks wait in the reader.
func follow(ctx context.Context, t *testing.T, hub *live.Hub, workspace auth.WorkspaceID, after string, room int) reader {
	t.Helper()
	return subscribe(ctx, t, hub, workspace, live.Query{After: after}, room)
}

func subscribe(ctx context.Context, t *testing.T, hub *live.Hub, workspace auth.WorkspaceID, q live.Query, room int) reader {
	t.Helper()
	clicks, err := hub.Subscribe(ctx, callerIn(workspace), q)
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
	inBubble(t, func(t *testing.T) {
		hub, f := newHub()
		f.clicks["a"] = 10
		ctx, leave := context.WithCancel(t.Context())
		var readers []reader
		for range 20 {
			readers = append(readers, follow(ctx, t, hub, "a", "", 3000))
		}
		resumed := follow(ctx, t, hub, "a", "4", 3000)
		f.run(func() {})
		assert.Zero(t, f.run(func() {}), "nothing is read while nothing is counted")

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
	inBubble(t, func(t *testing.T) {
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

func TestQuietLinksAndTagsCostNoReadsInABusyWorkspace(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		hub, f := newHub()
		var ofLinks []reader
		for i := range 400 {
			ofLinks = append(ofLinks, subscribe(t.Context(), t, hub, "a", live.Query{Link: new(link.Key("", strconv.Itoa(i)))}, 1))
			subscribe(t.Context(), t, hub, "a", live.Query{Tag: "quiet " + strconv.Itoa(i)}, 1)
		}
		ofTag := subscribe(t.Context(), t, hub, "a", live.Query{Tag: " #7 "}, 2)
		assert.Equal(t, 2, f.run(func() { f.clicks["a"] = 100 }), "the page, and the place after it")
		ofTag.gets(t, 7, 7)

		gone := fault.New(fault.BadRequest, "No such link.")
		assert.Zero(t, f.run(func() { f.failure = gone }))
		hub.LinksChanged([]link.ID{link.Key("", "0")})
		require.ErrorIs(t, <-ofLinks[0].ended, gone)
		synctest.Wait()
		assert.Empty(t, ofLinks[1].ended)
		hub.ChangesMissed()
		assert.ErrorIs(t, <-ofLinks[1].ended, gone)
	})
}

func TestStalledReplaysHoldFewClicks(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		hub, f := newHub()
		f.clicks["a"], f.clicks["b"] = 5000, 3000
		for i := range 1000 {
			follow(t.Context(), t, hub, "a", strconv.Itoa(i), 0)
			synctest.Wait()
		}
		assert.Equal(t, 10*1000+990*20, f.served)

		other := follow(t.Context(), t, hub, "b", "0", 3000)
		other.gets(t, 1, 3000)
	})
}

func TestAnOutageIsWaitedOutAndARefusalEndsTheSubscription(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		hub, f := newHub()
		r := follow(t.Context(), t, hub, "a", "", 10)
		f.run(func() { f.clicks["a"], f.failure = 2, context.DeadlineExceeded })
		assert.Empty(t, r.cursors)
		f.run(func() { f.failure = nil })
		r.gets(t, 1, 2)

		gone := fault.New(fault.BadRequest, "No such link.")
		f.run(func() { f.clicks["a"], f.failure = 3, gone })
		assert.ErrorIs(t, <-r.ended, gone)
	})
}

func TestACallerIsAuthorisedAndLimitedByAccount(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		hub, _ := newHub()
		try := func(caller auth.Caller) fault.Code {
			_, err := hub.Subscribe(t.Context(), caller, live.Query{})
			return fault.CodeOf(err)
		}
		ctx, leave := context.WithCancel(t.Context())
		follow(ctx, t, hub, "a", "", 1)
		assert.Equal(t, fault.Forbidden, try(auth.Caller{ID: "key:blind", Workspace: "a"}))

		planned := callerIn("a")
		planned.Quota.Subscriptions = 200
		for i := range 199 {
			planned.ID = "key:" + strconv.Itoa(i)
			require.Empty(t, try(planned))
		}
		assert.Equal(t, fault.RateLimited, try(planned), "more keys buy nothing")
		for range live.MaxOpen/2 - 200 {
			require.Empty(t, try(callerIn("a")))
		}
		assert.Equal(t, fault.RateLimited, try(callerIn("a")), "an unlimited account gets half of the server")
		for range live.MaxOpen / 2 {
			require.Empty(t, try(callerIn("b")))
		}
		assert.Equal(t, fault.Unavailable, try(callerIn("c")))
		leave()
		synctest.Wait()
		assert.Empty(t, try(callerIn("a")))
	})
}

func TestClosingEndsEverythingThoughAConnectionLingers(t *testing.T) {
	inBubble(t, func(t *testing.T) {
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
