package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

const privateEgress = "--allow-private-egress"

type event struct {
	Type string
	Data struct {
		Link   eventLink
		Clicks []eventLink
	}
	body []byte
}

type eventLink struct {
	Code, URL, ExternalID string
	Metadata              vars
}

// partner is a webhook endpoint on loopback. It verifies each delivery with the Standard Webhooks library.
type partner struct {
	t *testing.T

	mu       sync.Mutex
	verifier *standardwebhooks.Webhook
	// events has each under its id, since one may come twice.
	events map[string]event
}

// partner adds an endpoint for events such as "LINK_CREATED".
func (c *client) partner(events ...string) *partner {
	c.t.Helper()
	p := &partner{t: c.t, events: map[string]event{}}
	p.mu.Lock()
	defer p.mu.Unlock()
	made := ask[struct {
		Secret string
		outcome
	}](c, `mutation($input: CreateWebhookInput!) { it: createWebhook(input: $input) { secret `+userErrors+` } }`,
		vars{"input": vars{"url": standIn(c.t, p.receive), "events": events}})
	require.Empty(c.t, made.UserErrors)
	var err error
	p.verifier, err = standardwebhooks.NewWebhook(made.Secret)
	require.NoError(c.t, err)
	return p
}

func (p *partner) receive(_ http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The sender was stopped.
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	e := event{body: body}
	if assert.NoError(p.t, p.verifier.Verify(body, r.Header)) && assert.NoError(p.t, json.Unmarshal(body, &e)) {
		p.events[r.Header.Get("Webhook-Id")] = e
	}
}

func (p *partner) received() (events []event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.events {
		events = append(events, e)
	}
	return events
}

// await returns an event of that type.
func (p *partner) await(kind string) (found event) {
	p.t.Helper()
	testenv.Eventually(p.t, kind+" arrives", func() bool {
		events := p.received()
		i := slices.IndexFunc(events, func(e event) bool { return e.Type == kind })
		if i >= 0 {
			found = events[i]
		}
		return i >= 0
	})
	return found
}

func TestImportedClicksAreCountedAndReachNoWebhook(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(privateEgress)
	s.mustCreate(vars{"url": "https://example.com/old", "alias": "old"})
	s.mustCreate(vars{"url": "https://example.com/new", "alias": "new"})
	listener := s.partner("CLICKS_RECORDED", "LINK_UPDATED")
	log := "click_id,click_time,shorturl,referrer,user_agent,ip_address,country_code\n" +
		"1," + time.Now().UTC().Add(-time.Hour).Format(time.DateTime) + ",old,direct,,192.0.2.1,FR\n"

	s.mustRun("import", saved(t, "log.csv", log))
	testenv.Eventually(t, "the workspace has the click", func() bool {
		got := ask[stats](s.client, `{ it: stats { clicks botClicks } }`, nil)
		return got.Clicks+got.BotClicks == 1
	})
	s.location("new")

	clicks := listener.await("clicks.recorded").Data.Clicks
	require.Len(t, clicks, 1)
	assert.Equal(t, "new", clicks[0].Code)
	assert.Len(t, listener.received(), 1)
}

func TestAPartnerHearsOfALinksWholeLifeFromAWorkerApart(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker, privateEgress)
	worker := in.worker(privateEgress, "--expiry-sweep-interval=1s")
	all := s.partner("LINK_CREATED", "LINK_UPDATED", "LINK_EXPIRED", "LINK_DELETED", "CLICKS_RECORDED")
	deletions := s.partner("LINK_DELETED")
	stranger := s.owner("owner@example.com").partner("LINK_CREATED", "LINK_DELETED", "CLICKS_RECORDED")
	s.mustRun("import", sample("shlink"))

	want := eventLink{Code: "sale", URL: "https://example.com/", ExternalID: "order-1", Metadata: vars{"customer": "c-1"}}
	created := s.mustCreate(vars{"url": want.URL, "alias": want.Code, "externalId": want.ExternalID, "metadata": want.Metadata})
	s.location("sale")
	assert.Equal(t, want, all.await("link.created").Data.Link)
	clicks := all.await("clicks.recorded").Data.Clicks
	require.Len(t, clicks, 1)
	assert.Equal(t, want.ExternalID, clicks[0].ExternalID)
	assert.Equal(t, want.Metadata, clicks[0].Metadata)

	require.Empty(t, s.update(created.ID, vars{"expiresAt": time.Now().Add(3 * time.Second)}).UserErrors)
	assert.Equal(t, want, all.await("link.updated").Data.Link)
	assert.Equal(t, want, all.await("link.expired").Data.Link)
	s.must(fmt.Sprintf(`deleteLink(id: %q)`, created.ID))
	assert.Equal(t, want.ExternalID, all.await("link.deleted").Data.Link.ExternalID)
	deletions.await("link.deleted")

	assert.Len(t, all.received(), 5, "an imported row is no event")
	assert.Len(t, deletions.received(), 1)
	assert.Empty(t, stranger.received())
	testenv.Eventually(t, "the backlog is empty", func() bool {
		return strings.Contains(s.metrics(), "\nhopline_webhook_backlog_deliveries 0\n")
	})
	assert.Regexp(t, `hopline_webhook_attempts_total\{outcome="accepted"\} [1-9]`, worker.get("/metrics").body)
}

func testEventOutlivesItsServer(t *testing.T, m machine) {
	in := migrated(t)
	doomed := m.start("hopline", append(in.stores(), noWorker, privateEgress, "--admin-api-key", adminAPIKey)...)
	c := doomed.client(adminAPIKey)
	p := c.partner("LINK_CREATED")

	c.mustCreate(vars{"url": "https://example.com/", "externalId": "last words"})
	doomed.kill()
	require.NoError(t, in.redis.Client().FlushAll(t.Context()).Err())
	require.Empty(t, p.received())

	in.worker(privateEgress)
	assert.Equal(t, "last words", p.await("link.created").Data.Link.ExternalID)
}
