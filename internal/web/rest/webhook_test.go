package rest_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/spool"
	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/platform/fault"
)

// No sender runs in these tests, so a webhook's URL is never requested.
const someWebhook = `{"url": "https://example.com/hook", "events": ["link.broken"]}`

func (a *api) webhook(body string) (id string) {
	return a.post("/webhooks", body).is(http.StatusCreated)["webhook"].(map[string]any)["id"].(string)
}

func (a *api) delivery() (id string) {
	return a.post("/webhooks/"+a.webhook(someWebhook)+"/test", "").is(http.StatusAccepted)["id"].(string)
}

func TestAWebhookIsChangedByTheFieldsThatAreGiven(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	path := "/webhooks/" + a.webhook(`{"url": "https://example.com/hook", "events": ["link.broken"], "tag": "shop", "description": "Shop"}`)
	change := func(body string) []any {
		got := a.send(http.MethodPatch, path, body).is(http.StatusOK)
		assert.Equal(t, []any{got}, a.get("/webhooks").is(http.StatusOK)["data"])
		return []any{got["tag"], got["description"], got["disabled_reason"]}
	}
	assert.Equal(t, []any{"shop", "Shop", "manual"}, change(`{"enabled": false}`))
	assert.Equal(t, []any{nil, nil, nil}, change(`{"enabled": true, "tag": null, "description": null}`))
	assert.Equal(t, []string{"url", "events", "tag"},
		a.send(http.MethodPatch, path, `{"url": "", "events": ["link.made"], "tag": ""}`).fails(http.StatusUnprocessableEntity, fault.InvalidURL, ""))

	assert.Regexp(t, "^whsec_", a.post(path+"/rotate-secret", `{}`).is(http.StatusOK)["secret"])
	assert.Equal(t, []string{"overlap_hours"}, a.post(path+"/rotate-secret", `{"overlap_hours": 2147483647}`).fails(http.StatusUnprocessableEntity, fault.Invalid, "168"))
	a.post(path+"/test", "").is(http.StatusAccepted)
	assert.Len(t, a.get(path + "/deliveries?status=pending").is(http.StatusOK)["data"], 1)
	assert.Empty(t, a.get(path + "/deliveries?status=failed").is(http.StatusOK)["data"])

	a.as(thrifty).post(path+"/test", "").is(http.StatusAccepted)
	a.as(thrifty).post(path+"/test", "").fails(http.StatusTooManyRequests, fault.RateLimited, "edits")
	a.as(thrifty).send(http.MethodDelete, path, "").is(http.StatusNoContent)
	a.get(path).fails(http.StatusNotFound, fault.NotFound, "no webhook")
}

func TestEveryPayloadIsAsTheOpenAPIFileDescribesIt(t *testing.T) {
	t.Parallel()
	a, ctx := newAPI(t), t.Context()
	path := "/webhooks/" + a.webhook(`{"url": "https://example.com/hook", "events": ["link.created", "link.updated", "link.deleted", "link.recovered",
		"link.expired", "link.blocked", "link.unblocked", "link.broken", "clicks.recorded", "conversion.recorded"]}`)
	a.post(path+"/test", "").is(http.StatusAccepted)
	a.create("sale")
	a.send(http.MethodPatch, "/links/sale", `{"title": "Sale", "tags": ["a"], "external_id": "ada", "metadata": [1], "max_clicks": 5,
		"starts_at": "2030-01-01T00:00:00Z", "expires_at": "2030-02-01T00:00:00Z"}`).is(http.StatusOK)

	id := link.Key("", "sale")
	clicked := click.Click{Link: id, Workspace: "acme", At: start.UnixMilli()}
	var packer click.Packer
	packer.Add(&clicked)
	require.NoError(t, a.inbox.Store(ctx, spool.BatchID{1}, &packer))
	require.NoError(t, a.ledger.Fold(ctx))
	require.NoError(t, a.webhooks.ClickJob().Run(ctx, nil))
	a.post("/conversions", `{"click_id": "`+clickIDs.For(&clicked)+`", "name": "sale", "external_id": "1", "amount": 5, "currency": "EUR"}`).is(http.StatusCreated)
	a.post("/conversions", `{"click_id": "`+clickIDs.For(&clicked)+`", "name": "sign-up", "external_id": "2"}`).is(http.StatusCreated)
	require.NoError(t, conversion.NewService(a.db, a.links.Store, clickIDs).RelayJob(a.webhooks.ConsumeConversions).Run(ctx, nil))

	_, err := a.links.SetBroken(ctx, id, "https://example.com/", true)
	require.NoError(t, err)
	_, err = a.links.Block(ctx, screening.Selection{ID: id}, link.Block{Source: link.SourceAdmin, Reason: "Spam"})
	require.NoError(t, err)
	_, err = a.links.Unblock(ctx, screening.Selection{ID: id}, link.SourceAdmin, "")
	require.NoError(t, err)
	a.clock.Advance(24 * time.Hour)
	require.NoError(t, a.links.ExpiryJob(0).Run(ctx, nil))
	a.send(http.MethodDelete, "/links/sale", "").is(http.StatusNoContent)
	a.post("/trash/sale/recover", "").is(http.StatusOK)
	require.NoError(t, a.links.RelayJob(a.webhooks.Consume).Run(ctx, nil))

	sent := map[any][]any{}
	for _, delivery := range a.get(path + "/deliveries").is(http.StatusOK)["data"].([]any) {
		payload := delivery.(map[string]any)["payload"].(map[string]any)
		sent[payload["type"]] = append(sent[payload["type"]], payload)
	}
	for _, callback := range spec().Paths.Value("/webhooks").Post.Callbacks {
		schema := callback.Value.Value("{$request.body#/url}").Post.RequestBody.Value.Content.Get("application/json").Schema.Value
		for _, event := range schema.Properties["type"].Value.Enum {
			assert.NotEmpty(t, sent[event], "no %s was sent", event)
			for _, payload := range sent[event] {
				assert.NoError(t, schema.VisitJSON(payload), event)
			}
			delete(sent, event)
		}
	}
	assert.Empty(t, sent, "these are not described")
}
