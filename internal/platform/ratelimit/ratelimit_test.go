package ratelimit_test

import (
	"context"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/platform/redisdb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var links = ratelimit.Policy{Name: "links", Limit: 10, Window: time.Hour, What: "links", Public: true}

// site is the stores that an installation's servers share.
type site struct {
	t     *testing.T
	db    *mongo.Database
	redis *testenv.RedisServer
}

func newSite(t *testing.T) site { return site{t, testenv.Mongo(t), testenv.Redis(t)} }

// server has a patient client, so that a busy machine does not pass for an outage.
func (s site) server() *ratelimit.Limiter {
	return ratelimit.New(s.db, s.redis.Client(), time.Now, testenv.Logger(s.t))
}

// inBothPlaces runs a test on counts in Redis and on counts in the process.
// endWindows makes every open window end.
func inBothPlaces(t *testing.T, test func(t *testing.T, l *ratelimit.Limiter, endWindows func())) {
	t.Parallel()
	t.Run("in Redis", func(t *testing.T) {
		t.Parallel()
		s := newSite(t)
		test(t, s.server(), func() { require.NoError(t, s.redis.Client().FlushAll(t.Context()).Err()) })
	})
	t.Run("in the process", func(t *testing.T) {
		t.Parallel()
		clock := testenv.NewClock(time.Now())
		test(t, ratelimit.New(nil, nil, clock.Now, testenv.Logger(t)), func() { clock.Advance(time.Hour) })
	})
}

func take(t *testing.T, l *ratelimit.Limiter, n int, counters ...ratelimit.Counter) *ratelimit.Charge {
	t.Helper()
	charge, err := l.Take(t.Context(), n, counters...)
	require.NoError(t, err)
	return charge
}

func refused(t *testing.T, l *ratelimit.Limiter, n int, counters ...ratelimit.Counter) *fault.Error {
	t.Helper()
	_, err := l.Take(t.Context(), n, counters...)
	var refusal *fault.Error
	require.ErrorAs(t, err, &refusal)
	return refusal
}

func TestWhatIsRefusedIsNotCharged(t *testing.T) {
	inBothPlaces(t, func(t *testing.T, l *ratelimit.Limiter, endWindows func()) {
		mine := links.For("account")
		assert.Equal(t, ratelimit.Status{Policy: links, Remaining: 10}, l.Peek(t.Context(), mine))
		take(t, l, 7, mine)

		tooSoon := refused(t, l, 4, mine)
		assert.Equal(t, fault.RateLimited, tooSoon.Code)
		assert.Contains(t, tooSoon.Message, "needs 4 links, and the limit of 10 an hour has 3 left")
		assert.InDelta(t, time.Hour, tooSoon.RetryAfter, float64(5*time.Minute))
		never := refused(t, l, 11, mine)
		assert.Equal(t, fault.LimitExceeded, never.Code)
		assert.Zero(t, never.RetryAfter)

		last := take(t, l, 3, mine)
		assert.Contains(t, refused(t, l, 1, mine).Message, "The limit of 10 links an hour is used up")
		last.Refund(t.Context(), 1)
		assert.Equal(t, 1, l.Peek(t.Context(), mine).Remaining)

		endWindows()
		take(t, l, 10, mine)
	})
}

func TestSeveralCountersAreChargedTogetherOrNotAtAll(t *testing.T) {
	inBothPlaces(t, func(t *testing.T, l *ratelimit.Limiter, _ func()) {
		brief := ratelimit.Policy{Name: "brief", Limit: 10, Window: 15 * time.Minute, What: "tries"}.For("first")
		first, second := links.For("first"), links.For("second")
		take(t, l, 10, first, brief)

		assert.Equal(t, fault.RateLimited, refused(t, l, 1, second, first).Code)
		assert.Equal(t, 10, l.Peek(t.Context(), second).Remaining)
		assert.Equal(t, 0, l.Peek(t.Context(), second, first).Remaining)
		assert.Contains(t, refused(t, l, 1, brief).Message, "10 tries in 15 minutes")
		assert.Greater(t, refused(t, l, 1, brief, first).RetryAfter, brief.Window, "one wait is enough for both")
	})
}

func TestARefundNeverGivesMoreThanWasTaken(t *testing.T) {
	inBothPlaces(t, func(t *testing.T, l *ratelimit.Limiter, endWindows func()) {
		mine := links.For("account")
		old, charge := take(t, l, 5, mine), take(t, l, 3, mine)
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		assert.Equal(t, 2, charge.Refund(ended, 2))
		assert.Equal(t, 1, charge.Refund(ended, 2))
		assert.Equal(t, 5, l.Peek(t.Context(), mine).Remaining)

		endWindows()
		old.Refund(t.Context(), 5)
		take(t, l, 10, mine)
		assert.Equal(t, fault.RateLimited, refused(t, l, 1, mine).Code)
	})
}

func TestALateRefundTakesNothingFromTheNextWindow(t *testing.T) {
	t.Parallel()
	clock := testenv.NewClock(time.Now())
	l := ratelimit.New(nil, nil, clock.Now, testenv.Logger(t))
	old := take(t, l, 5, links.For("account"))
	clock.Advance(time.Hour)
	take(t, l, 10, links.For("account"))

	old.Refund(t.Context(), 5)
	assert.Equal(t, fault.RateLimited, refused(t, l, 1, links.For("account")).Code)
}

func TestAPolicyWithoutALimitCountsNothing(t *testing.T) {
	t.Parallel()
	l := ratelimit.New(nil, nil, time.Now, testenv.Logger(t))
	free := ratelimit.Policy{Name: "free", Window: time.Hour}.For("account")
	take(t, l, 1_000_000, free)
	assert.Zero(t, l.Peek(t.Context(), free))
}

func TestServersTogetherNeverOvershoot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	servers := []*ratelimit.Limiter{s.server(), s.server()}
	var granted atomic.Int64
	var all sync.WaitGroup
	for i := range 60 {
		all.Go(func() {
			if _, err := servers[i%2].Take(t.Context(), 1+i%3, links.For("account")); err == nil {
				granted.Add(int64(1 + i%3))
			}
		})
	}
	all.Wait()

	assert.Positive(t, granted.Load())
	assert.EqualValues(t, 10-granted.Load(), s.server().Peek(t.Context(), links.For("account")).Remaining)
}

func TestAnAddressIsCountedByItsNetworkAndNeverStored(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	l := s.server()
	at := func(address string) ratelimit.Counter { return links.ForAddress(netip.MustParseAddr(address)) }
	take(t, l, 1, at("192.0.2.1"), at("2001:db8:0:1::1"))

	for address, remaining := range map[string]int{
		"192.0.2.1": 9, "::ffff:192.0.2.1": 9, "192.0.2.2": 10, "2001:db8:0:1:ffff::2": 9, "2001:db8:0:2::1": 10,
	} {
		assert.Equal(t, remaining, l.Peek(t.Context(), at(address)).Remaining, address)
	}
	assert.Equal(t, 10, l.Peek(t.Context(), links.For("192.0.2.1")).Remaining, "a name is no address")

	client := s.redis.Client()
	keys := client.Keys(t.Context(), "*").Val()
	require.Len(t, keys, 2)
	for _, key := range keys {
		assert.Regexp(t, `^limit:links:[\w-]{22}$`, key)
		assert.Positive(t, client.TTL(t.Context(), key).Val())
	}
	other := site{t, testenv.Mongo(t), s.redis}.server()
	assert.Equal(t, 10, other.Peek(t.Context(), at("192.0.2.1")).Remaining, "the hash depends on the installation's key")
}

func TestLimitsHoldInTheProcessWhileRedisIsAway(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string][2]func(*testenv.RedisServer){
		"dead":   {(*testenv.RedisServer).Kill, (*testenv.RedisServer).Start},
		"frozen": {(*testenv.RedisServer).Freeze, (*testenv.RedisServer).Thaw},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			client, err := redisdb.Connect(s.redis.URL)
			require.NoError(t, err)
			t.Cleanup(func() { client.Close() })
			l := ratelimit.New(s.db, client, time.Now, testenv.Logger(t))

			// The first outage is there from the start, and the second comes to a working limiter.
			for _, account := range []string{"first", "second"} {
				outage[0](s.redis)
				take(t, l, 10, links.For(account))
				assert.Equal(t, fault.RateLimited, refused(t, l, 1, links.For(account)).Code)

				outage[1](s.redis)
				elsewhere := links.For(account + " elsewhere")
				take(t, s.server(), 4, elsewhere)
				require.Eventually(t, func() bool { return l.Peek(t.Context(), elsewhere).Remaining == 6 }, time.Minute, 20*time.Millisecond)
			}
		})
	}
}

func TestAReportShowsPublicPoliciesAndEveryWait(t *testing.T) {
	t.Parallel()
	l := ratelimit.New(nil, nil, testenv.NewClock(time.Now()).Now, testenv.Logger(t))
	private := ratelimit.Policy{Name: "sign-in", Limit: 1, Window: time.Minute}.For("account")
	take(t, l, 4, links.For("busy"))
	take(t, l, 1, private)
	ctx, report := ratelimit.WithReport(t.Context())

	charge, err := l.Take(ctx, 3, links.For("busy"), links.For("idle"))
	require.NoError(t, err)
	charge.Refund(ctx, 1)
	_, err = l.Take(ctx, 1, private)
	require.Error(t, err)

	statuses, retryAfter := report.Read()
	assert.Equal(t, []ratelimit.Status{{Policy: links, Remaining: 4, ResetIn: time.Hour}}, statuses)
	assert.Equal(t, time.Minute, retryAfter)
}

func TestEveryRefusalEndsWithThePolicysAdvice(t *testing.T) {
	t.Parallel()
	limiter, advised := ratelimit.New(nil, nil, time.Now, testenv.Logger(t)), links
	advised.Advice = "An admin can raise it."
	for _, step := range []struct{ taken, refused int }{{1, 11}, {1, 9}, {8, 1}} {
		_, err := limiter.Take(t.Context(), step.taken, advised.For("partner"))
		require.NoError(t, err)
		_, err = limiter.Take(t.Context(), step.refused, advised.For("partner"))
		require.ErrorContains(t, err, ". "+advised.Advice)
	}
}
