package webhook

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"hopline/internal/link/screening"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
)

func TestEachEventReachesTheEndpointsThatChoseIt(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	all, deletions, foreign := f.receiver(owner, subscribable...), f.receiver(owner, LinkDeleted), f.receiver(stranger, subscribable...)

	l := f.link(owner, link.Input{Settings: link.Settings{ExternalID: "order-7", Metadata: `{"$where":"a.b"}`}, ExpiresInDays: new(1)})
	_, err := f.links.Update(ctx, owner, l.ID, link.Edit{Settings: link.Settings{Title: "Spring"}})
	require.NoError(t, err)
	_, err = f.links.SetBroken(ctx, l.ID, l.URL, true)
	require.NoError(t, err)
	_, err = f.links.Block(ctx, screening.Selection{ID: l.ID}, link.Block{Source: link.SourceAdmin, Reason: "Spam"})
	require.NoError(t, err)
	_, err = f.links.Unblock(ctx, screening.Selection{ID: l.ID}, link.SourceAdmin, "")
	require.NoError(t, err)
	f.clock.Advance(25 * time.Hour)
	require.NoError(t, f.links.ExpiryJob(0).Run(ctx, nil))
	require.NoError(t, f.links.Delete(ctx, owner, l.ID, nil))
	f.relay()
	f.send()

	statuses := map[Event]link.Status{}
	for _, m := range all.got() {
		statuses[m.Type] = m.Data.Link.Status
		assert.Equal(t, new("order-7"), m.Data.Link.ExternalID, m.Type)
		assert.JSONEq(t, `{"$where":"a.b"}`, string(m.Data.Link.Metadata), m.Type)
		if m.Type == LinkUpdated {
			assert.Equal(t, []string{"title"}, m.Data.ChangedFields)
		}
		if m.Type == LinkBlocked {
			assert.Equal(t, []blockBody{{Source: link.SourceAdmin, Reason: "Spam"}}, m.Data.Link.Blocks)
		}
	}
	assert.Len(t, all.got(), len(statuses))
	assert.Equal(t, map[Event]link.Status{
		LinkCreated: link.Active, LinkUpdated: link.Active, LinkBroken: link.Active, LinkBlocked: link.Blocked,
		LinkUnblocked: link.Active, LinkExpired: link.Expired, LinkDeleted: link.Deleted,
	}, statuses)
	require.Len(t, deletions.got(), 1)
	assert.Equal(t, LinkDeleted, deletions.got()[0].Type)
	assert.Empty(t, foreign.got())
}

func TestAnImportsChangeIsNotSent(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkUpdated)
	event := link.Event{Kind: link.EventUpdated, At: f.clock.Now().Add(time.Second), Link: f.link(owner, link.Input{})}
	for sent, quiet := range []bool{true, false} {
		event.Quiet = quiet
		require.NoError(t, f.Consume(t.Context(), []link.Event{event}))
		f.send()
		assert.Len(t, r.got(), sent)
	}
}

func TestAMessageHasItsDocumentedFormAndPassesTheLibraryWithItsTimestamp(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkCreated)
	f.clock.Set(time.Now())
	l := f.link(owner, link.Input{Alias: new("spring"), Password: new("never to be sent")})
	f.relay()
	f.send()

	require.Len(t, r.got(), 1)
	m := r.got()[0]
	verifier, err := standardwebhooks.NewWebhook(r.Secrets[0].Key)
	require.NoError(t, err)
	require.NoError(t, verifier.Verify(m.body, m.header))
	assert.Equal(t, "application/json", m.header.Get("Content-Type"))
	assert.JSONEq(t, fmt.Sprintf(`{"type": "link.created", "timestamp": %[1]q, "data": {"workspaceId": "work", "link": {
		"id": %[2]q, "revision": 1, "shortUrl": "https://hop.example/spring", "domain": "hop.example", "code": "spring", "codes": ["spring"],
		"url": "https://example.com/?a=1&b=2", "title": null, "tags": [], "externalId": null, "metadata": null, "status": "ACTIVE",
		"broken": false, "blocks": [], "startsAt": null, "expiresAt": null, "maxClicks": null, "createdAt": %[1]q, "updatedAt": %[1]q}}}`,
		l.CreatedAt.Format(time.RFC3339Nano), l.ID.Public()), string(m.body))

	d := f.only(r)
	assert.Equal(t, m.id(), d.ID)
	assert.Equal(t, string(m.body), d.Payload)
	assert.Equal(t, Delivered, d.Status)
}

func TestAnEventThatIsRelayedTwiceIsDeliveredOnce(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkCreated)
	f.link(owner, link.Input{})
	crash := errors.New("the worker died")
	require.ErrorIs(t, f.links.RelayJob(f.Consume, func(context.Context, []link.Event) error { return crash }).Run(t.Context(), nil), crash)
	f.send()
	f.announce(1)
	f.send()
	assert.Len(t, r.got(), 2)
}

func TestAnEndpointIsNotSentWhatHappenedBeforeIt(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.links.Delete(t.Context(), owner, f.link(owner, link.Input{}).ID, nil))
	f.clock.Advance(time.Second)
	r := f.receiver(owner, LinkDeleted)
	f.relay()
	assert.Empty(t, f.log(r, ""))
}

func TestEveryServerListensOnceTheEndpointIsMade(t *testing.T) {
	f := newFixture(t)
	server := NewListeners(f.opts.DB)
	f.receiver(owner, LinkDeleted)
	testenv.Eventually(t, "no one listens", func() bool { return !server.Listening(t.Context(), owner.Workspace) })
	r := f.receiver(owner, LinkCreated)
	assert.True(t, server.Listening(t.Context(), owner.Workspace))
	f.edit(r, Edit{Enabled: new(false)})
	testenv.Eventually(t, "no one listens any more", func() bool { return !server.Listening(t.Context(), owner.Workspace) })

	unanswered, cancel := context.WithCancel(t.Context())
	cancel()
	assert.True(t, server.Listening(unanswered, stranger.Workspace), "in doubt, it listens")
}
