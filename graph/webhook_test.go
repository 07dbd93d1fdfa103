package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWebhookIsMadeChangedTestedAndDeleted(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const events = `"LINK_CREATED", "LINK_UPDATED", "LINK_DELETED", "LINK_EXPIRED", "LINK_BLOCKED", "LINK_UNBLOCKED", "LINK_BROKEN", "CLICKS_RECORDED"`
	secret := a.text(`mutation { createWebhook(input: {url: "https://example.com/hook", description: "Shop", events: [
		LINK_CREATED, LINK_UPDATED, LINK_DELETED, LINK_EXPIRED, LINK_BLOCKED, LINK_UNBLOCKED, LINK_BROKEN, CLICKS_RECORDED]}) { secret } }`, nil)
	assert.Regexp(t, "^whsec_", secret)
	id := `"` + a.text(`{ webhooks { nodes { id } } }`, nil) + `"`

	rotated := a.text(`mutation { rotateWebhookSecret(id: `+id+`) { secret } }`, nil)
	assert.Regexp(t, "^whsec_", rotated)
	assert.NotEqual(t, secret, rotated)
	assert.JSONEq(t, `{"secret": null, "userErrors": [{"field": ["overlapHours"]}]}`,
		a.change(`rotateWebhookSecret(id: `+id+`, overlapHours: 2147483647) { secret userErrors { field } }`))
	assert.JSONEq(t, `{"userErrors": [{"field": ["input", "events"]}]}`,
		a.change(`updateWebhook(id: `+id+`, input: {events: []}) { userErrors { field } }`))

	delivery := a.text(`mutation { testWebhook(id: `+id+`) { delivery { id } } }`, nil)
	assert.JSONEq(t, `{"delivery": {"webhookId": `+id+`, "event": "WEBHOOK_TEST", "status": "PENDING", "attempts": []}}`,
		a.change(`replayWebhookDelivery(id: "`+delivery+`") { delivery { webhookId event status attempts { at } } }`))
	assert.Contains(t, a.read(`webhookDeliveries(webhookId: `+id+`) { nodes { payload } }`), `"type":"webhook.test"`)
	assert.JSONEq(t, `{"nodes": []}`, a.read(`webhookDeliveries(webhookId: `+id+`, status: FAILED) { nodes { id } }`))

	assert.JSONEq(t, `{"webhook": {"description": "Shop", "enabled": false, "disabledReason": "MANUAL", "events": [`+events+`]}}`,
		a.change(`updateWebhook(id: `+id+`, input: {enabled: false}) { webhook { description enabled disabledReason events } }`))
	for _, step := range [][2]string{{`tag: "shop"`, `"shop"`}, {`description: "Kept"`, `"shop"`}, {`tag: null`, `null`}} {
		assert.JSONEq(t, `{"webhook": {"tag": `+step[1]+`}}`, a.change(`updateWebhook(id: `+id+`, input: {`+step[0]+`}) { webhook { tag } }`))
	}
	a.change(`deleteWebhook(id: ` + id + `) { deletedId }`)
	assert.Equal(t, "null", a.read(`webhook(id: `+id+`) { id }`))
}
