package webhook

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
)

func TestPastTheAllowanceALinkEventFailsWithoutItsPayload(t *testing.T) {
	f := newFixture(t)
	f.fileBytes = 4 << 10 * daysKept
	first, second := f.receiver(owner, LinkCreated), f.receiver(owner, LinkCreated)
	f.announce(2)
	f.announce(1)
	f.send()
	for _, r := range []*receiver{first, second} {
		assert.Len(t, r.got(), 2)
		failed := f.log(r, Failed)
		require.Len(t, failed, 1)
		assert.Empty(t, failed[0].Payload)
		assert.Contains(t, failed[0].Attempts[0].Error, "limit")
		assert.Equal(t, f.now().Add(logRetention), failed[0].ExpiresAt)
		_, err := f.Replay(t.Context(), owner, failed[0].ID)
		assert.ErrorIs(t, err, errNoPayload)
	}

	f.clock.Advance(24 * time.Hour)
	f.announce(1)
	f.send()
	assert.Len(t, first.got(), 3)
}

func TestPastTheAllowanceClicksWaitAndNoneIsLost(t *testing.T) {
	f := newFixture(t)
	f.fileBytes = (maxBatchKB + 100) << 10 * daysKept
	r := f.receiver(owner, Clicks)
	f.click(f.link(owner, link.Input{}), 1500)
	f.batch()
	f.send()
	r.requireClicks(t, 1000)

	f.clock.Advance(24 * time.Hour)
	f.batch()
	f.send()
	r.requireClicks(t, 1500)
}

func TestNeitherClicksNorARepeatedRelayUseUpTheAllowanceOfEvents(t *testing.T) {
	f := newFixture(t)
	f.fileBytes = (maxBatchKB + 100) << 10 * daysKept
	f.receiver(owner, Clicks)
	r := f.receiver(owner, LinkCreated)
	f.click(f.link(owner, link.Input{}), 1000)
	f.batch()

	later := func(context.Context, []link.Event) error { return errors.New("a later consumer fails") }
	for range 3 {
		require.Error(t, f.links.RelayJob(f.Consume, later).Run(t.Context(), nil))
	}
	f.relay()
	payloadLimit, err := f.payloadLimit(t.Context(), &Endpoint{Workspace: owner.Workspace}, "events")
	require.NoError(t, err)
	assert.Equal(t, payloadLimit.Limit-1, f.opts.Limiter.Peek(t.Context(), payloadLimit).Remaining)
	f.send()
	assert.Len(t, r.got(), 1)
}
