package webhook

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/egress"
	"hopline/internal/platform/fault"
)

func TestAFailureIsRetriedForOverADayAndCanThenBeReplayed(t *testing.T) {
	f := newFixture(t)
	r, began := f.receiver(owner, LinkCreated), f.now()
	r.reply(http.StatusInternalServerError)
	f.announce(1)
	for attempts, pause := range retryDelays {
		f.send()
		due := f.only(r).DueAt
		require.WithinRange(t, due, f.now().Add(pause), f.now().Add(pause+pause/10))
		f.clock.Set(due.Add(-time.Millisecond))
		f.send()
		require.Len(t, r.got(), attempts+1)
		f.clock.Set(due)
	}
	f.send()
	d := f.only(r)
	assert.Equal(t, Failed, d.Status)
	assert.Len(t, d.Attempts, 11)
	assert.Greater(t, f.now().Sub(began), 24*time.Hour)
	assert.Equal(t, began, f.state(r).FailingSince)
	assert.Equal(t, f.now().Add(logRetention), f.expiry(d))

	r.reply(http.StatusNoContent)
	_, err := f.Replay(t.Context(), owner, d.ID)
	require.NoError(t, err)
	assert.Zero(t, f.expiry(d), "a pending delivery does not expire")
	f.send()
	d = f.only(r)
	assert.Equal(t, Delivered, d.Status)
	assert.Zero(t, f.state(r).FailingSince)
	for i, m := range r.got() {
		assert.Equal(t, d.ID, m.id())
		assert.Equal(t, strconv.FormatInt(d.Attempts[i].At.Unix(), 10), m.header.Get("Webhook-Timestamp"))
	}
	accepted, refused := f.Attempts()
	assert.Equal(t, [2]int64{1, 11}, [2]int64{accepted, refused})
}

func (f *fixture) expiry(d *Delivery) time.Time {
	var stored struct {
		ExpiresAt time.Time `bson:"expiresAt"`
	}
	require.NoError(f.t, f.deliveries.FindOne(f.t.Context(), bson.M{"_id": d.ID}).Decode(&stored))
	return stored.ExpiresAt
}

func TestRetryAfterHoldsBackTheWholeEndpoint(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkCreated)
	r.reply(http.StatusTooManyRequests, "Retry-After", "600")
	f.announce(3)
	f.send()
	r.reply(http.StatusOK)
	f.clock.Advance(599 * time.Second)
	f.send()
	assert.Len(t, r.got(), 1)
	backlog, err := f.Backlog(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 3, backlog)
	f.clock.Advance(time.Second)
	f.send()
	assert.Len(t, f.log(r, Delivered), 3)
}

func TestRetryAfterIsSecondsOrADateAndIsCapped(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "90": 90 * time.Second, "99999999999999999999": maxRetryAfter,
		"Wed, 04 Mar 2026 12:10:00 GMT": 10 * time.Minute, "Tue, 03 Mar 2026 12:00:00 GMT": 0,
	} {
		assert.Equal(t, want, min(egress.RetryAfter(header, now), maxRetryAfter), header)
	}
}

func TestGoneDisablesTheEndpointAndKeepsItsDeliveriesForReplay(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkCreated)
	r.reply(http.StatusGone)
	f.announce(3)
	f.send()
	f.announce(1)
	assert.Len(t, r.got(), 1)
	assert.Equal(t, Gone, f.state(r).Disabled)
	assert.Empty(t, f.log(r, Pending))
	failed := f.log(r, Failed)
	require.Len(t, failed, 3)
	_, err := f.Replay(t.Context(), owner, failed[0].ID)
	assert.Equal(t, fault.Invalid, fault.CodeOf(err))

	r.reply(http.StatusOK)
	f.edit(r, Edit{Enabled: new(true)})
	_, err = f.Replay(t.Context(), owner, failed[0].ID)
	require.NoError(t, err)
	f.send()
	assert.Len(t, f.log(r, Delivered), 1)
}

func TestOnlyThreeDaysOfSteadyFailureDisableAnEndpoint(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkDeleted)
	r.reply(http.StatusBadGateway)
	f.test(r)
	f.clock.Advance(100 * time.Hour)
	for range 4 {
		f.test(r)
		require.True(t, f.state(r).Enabled())
		f.clock.Advance(18 * time.Hour)
	}
	f.test(r)
	assert.Equal(t, Failing, f.state(r).Disabled)
	assert.Len(t, r.got(), 6, "a test is tried once")
}

func TestARedirectIsAFailureAndIsNotFollowed(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkDeleted)
	r.reply(http.StatusTemporaryRedirect, "Location", "/elsewhere")
	f.test(r)
	require.Len(t, r.got(), 1)
	assert.Equal(t, Test, r.got()[0].Type)
	assert.Equal(t, Failed, f.only(r).Status)
	assert.Equal(t, http.StatusTemporaryRedirect, f.only(r).Attempts[0].StatusCode)
}

func TestAPrivateAddressIsSentNothingUnlessAllowed(t *testing.T) {
	f := newFixture(t)
	f.opts.AllowPrivate = false
	f.Store = New(f.opts)
	r := f.receiver(owner, LinkDeleted)
	f.test(r)
	assert.Empty(t, r.got())
	assert.Contains(t, f.only(r).Attempts[0].Error, "not a public one")
}

func TestAnEndpointThatHangsDelaysNoOtherAndAStopHandsItsDeliveriesBack(t *testing.T) {
	f := newFixture(t)
	slow, quick := f.receiver(owner, LinkCreated), f.receiver(owner, LinkCreated)
	slow.hang()
	f.announce(20)
	stop := f.work()
	testenv.Eventually(t, "the slow endpoint is saturated", func() bool { return len(slow.got()) >= sendersPerEndpoint })
	f.announce(20)
	testenv.Eventually(t, "the quick endpoint has all", func() bool { return len(f.log(quick, Delivered)) == 40 })
	assert.Len(t, f.log(slow, Pending), 40)

	stop()
	slow.reply(http.StatusOK)
	f.send()
	assert.GreaterOrEqual(t, len(f.log(slow, Delivered)), sendersPerEndpoint)
	assert.Empty(t, f.log(slow, Failed))
	for _, d := range f.log(slow, Pending) {
		assert.NotEmpty(t, d.Attempts, "only a request that timed out has to wait")
	}
}

func TestTwoWorkersSendEachDeliveryOnce(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkCreated)
	f.announce(60)
	f.work()
	f.work()
	testenv.Eventually(t, "all are delivered", func() bool { return len(f.log(r, Delivered)) == 60 })
	assert.Len(t, r.got(), 60)
}

func TestADeadWorkersDeliveryIsTakenOverAndItsLateVerdictIgnored(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkCreated)
	f.announce(1)
	held, err := f.claim(t.Context(), r.Endpoint)
	require.NoError(t, err)
	f.send()
	assert.Empty(t, r.got())
	f.clock.Advance(claimTTL)
	f.send()
	assert.Len(t, r.got(), 1)

	require.NoError(t, f.recordAttempt(t.Context(), r.Endpoint, held, outcome{Attempt: Attempt{StatusCode: http.StatusBadGateway}}))
	assert.Equal(t, Delivered, f.only(r).Status)
	assert.Zero(t, f.only(r).DueAt)
}

func TestSuspensionHoldsDeliveriesAndDeletionEndsThem(t *testing.T) {
	f := newFixture(t)
	kept, deleted := f.receiver(owner, LinkCreated), f.receiver(owner, LinkCreated)
	f.announce(1)
	f.suspended.Store(true)
	f.send()
	assert.Empty(t, kept.got())
	require.NoError(t, f.Delete(t.Context(), owner, deleted.ID))
	f.suspended.Store(false)
	f.send()
	assert.Len(t, kept.got(), 1)
	assert.Empty(t, deleted.got())
	backlog, err := f.Backlog(t.Context())
	require.NoError(t, err)
	assert.Zero(t, backlog)
}

func TestLookingForWorkDoesNotReadThroughALongQueue(t *testing.T) {
	f := newFixture(t)
	f.receiver(owner, LinkCreated)
	f.announce(100)
	var plan struct {
		Stats struct {
			Keys      int `bson:"totalKeysExamined"`
			Documents int `bson:"totalDocsExamined"`
		} `bson:"executionStats"`
	}
	distinct := bson.D{{Key: "distinct", Value: deliveriesName}, {Key: "key", Value: "queue"}, {Key: "query", Value: anyDue(f.now())}}
	require.NoError(t, f.opts.DB.RunCommand(t.Context(), bson.D{{Key: "explain", Value: distinct}}).Decode(&plan))
	assert.Positive(t, plan.Stats.Keys)
	assert.Less(t, plan.Stats.Keys+plan.Stats.Documents, 5)
}
