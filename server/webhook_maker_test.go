package main

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

type hook struct {
	ID, DisabledReason string
	Enabled            bool
	PausedUntil        *time.Time
}

// newestHook returns the workspace's latest webhook.
func (c *client) newestHook() hook {
	c.t.Helper()
	return ask[struct{ Nodes []hook }](c, `{ it: webhooks(first: 1) { nodes { id enabled disabledReason pausedUntil } } }`, nil).Nodes[0]
}

type maker struct{ MakerID, MakerName string }

const listMakers = `{ it: webhooks { nodes { makerId makerName } } }`

type delivery struct {
	ID, Status    string
	NextAttemptAt *time.Time
}

func (c *client) deliveries(webhook string) []delivery {
	c.t.Helper()
	return ask[struct{ Nodes []delivery }](c,
		`query($id: ID!) { it: webhookDeliveries(webhookId: $id) { nodes { id status nextAttemptAt } } }`, vars{"id": webhook}).Nodes
}

func TestAWebhookStopsWithItsMakersRightsUntilItIsTakenOver(t *testing.T) {
	t.Parallel()
	forEachLapse(t, func(name string, boss member, caller *client) func() {
		witness, receiver := boss.partner("LINK_CREATED"), caller.partner("LINK_CREATED")
		boss.mustCreate(vars{"url": "https://example.com/"})
		return func() {
			witness.await("link.created")
			stopped := boss.newestHook()
			require.Equal(t, hook{ID: stopped.ID, DisabledReason: "MAKER_LOST_ACCESS"}, stopped, name)
			assert.Empty(t, receiver.received(), name)
			assert.Equal(t, "INVALID id", boss.attempt(fmt.Sprintf(`testWebhook(id: %q)`, stopped.ID)))
			assert.Equal(t, "INVALID input.enabled", boss.attempt(fmt.Sprintf(`updateWebhook(id: %q, input: {enabled: true})`, stopped.ID)))

			boss.must(fmt.Sprintf(`takeOverWebhook(id: %q)`, stopped.ID))
			assert.True(t, boss.newestHook().Enabled)
			receiver.await("link.created")
		}
	})
}

func TestWhoeverChangesAWebhooksURLBecomesItsMaker(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	boss := s.owner("boss@example.com")
	deputy := s.join(boss.client, "deputy@example.com", "OWNER")
	boss.newKey("READ_LINKS")
	key := deputy.newKey(everyScope...)
	boss.must(`createWebhook(input: {url: "https://crm.example/hook", events: [LINK_BROKEN]})`)
	edit := func(by *client, input string) {
		by.must(fmt.Sprintf(`updateWebhook(id: %q, input: {%s})`, boss.newestHook().ID, input))
	}
	makerNow := func() maker {
		return ask[struct{ Nodes []maker }](boss.client, listMakers, nil).Nodes[0]
	}

	edit(deputy.client, `url: "https://crm.example/hook", description: "CRM"`)
	assert.Equal(t, maker{boss.ID, boss.Email}, makerNow())
	edit(key.client, `url: "https://crm.example/other"`)
	assert.Equal(t, maker{deputy.ID, "partner"}, makerNow())
	keys := ask[struct{ Nodes []struct{ ID string } }](boss.client, `query($id: ID) { it: apiKeys(makerId: $id) { nodes { id } } }`, vars{"id": deputy.ID})
	assert.Equal(t, []struct{ ID string }{{key.ID}}, keys.Nodes)

	s.must(fmt.Sprintf(`setUserSuspended(userId: %q, suspended: true)`, deputy.ID))
	assert.False(t, boss.newestHook().Enabled)
	s.must(fmt.Sprintf(`setUserSuspended(userId: %q, suspended: false)`, deputy.ID))
	assert.True(t, boss.newestHook().Enabled, "it comes back with the keys")
	boss.must(fmt.Sprintf(`removeMember(userId: %q)`, deputy.ID))
	assert.False(t, boss.newestHook().Enabled)
	edit(boss.client, `url: "https://crm.example/hook"`)
	assert.True(t, boss.newestHook().Enabled)
}

func TestTheWebhookOfEveryReleaseHasAMaker(t *testing.T) {
	t.Parallel()
	forEachRelease(t, func(in *installation, folder string, r *release) {
		loadDatabase(in.t, in.db(), folder)
		owner := in.server(noWorker).as(r.Keys["owner"])
		made := ask[struct{ Nodes []maker }](owner, listMakers, nil).Nodes[0]
		assert.Equal(in.t, "test-only owner", made.MakerName)
		assert.NotEmpty(in.t, made.MakerID)
	})
}

func TestAReplayAndATestEventAreSentDuringAPause(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(privateEgress)
	var requests atomic.Int64
	var mended atomic.Bool
	receiver := standIn(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1); !mended.Load() {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	s.must(fmt.Sprintf(`createWebhook(input: {url: %q, events: [LINK_CREATED]})`, receiver))
	id := s.newestHook().ID
	s.must(fmt.Sprintf(`testWebhook(id: %q)`, id))
	testenv.Eventually(t, "the test event fails", func() bool { return s.deliveries(id)[0].Status == "FAILED" })
	refused := s.deliveries(id)[0]

	s.mustCreate(vars{"url": "https://example.com/"})
	testenv.Eventually(t, "the link's event waits", func() bool { return len(s.deliveries(id)) == 2 })
	assert.Equal(t, s.newestHook().PausedUntil, s.deliveries(id)[0].NextAttemptAt)

	s.must(fmt.Sprintf(`testWebhook(id: %q)`, id))
	testenv.Eventually(t, "another test event is tried", func() bool { return s.deliveries(id)[0].Status == "FAILED" })
	assert.EqualValues(t, 2, requests.Load(), "the link's event still waits")

	mended.Store(true)
	s.must(fmt.Sprintf(`replayWebhookDelivery(id: %q)`, refused.ID))
	testenv.Eventually(t, "the replay is accepted, which ends the pause", func() bool { return requests.Load() == 4 })
}
