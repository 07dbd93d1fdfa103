package rest

import (
	"net/http"
	"time"

	"hopline/internal/integration/webhook"
	"hopline/internal/link"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

type deliveryBody struct {
	ID            string        `json:"id"`
	WebhookID     string        `json:"webhook_id"`
	Event         webhook.Event `json:"event"`
	Payload       link.JSON     `json:"payload"`
	Status        string        `json:"status"`
	Attempts      []attemptBody `json:"attempts"`
	NextAttemptAt *time.Time    `json:"next_attempt_at"`
	CreatedAt     time.Time     `json:"created_at"`
}

type attemptBody struct {
	At         time.Time `json:"at"`
	DurationMs int64     `json:"duration_ms"`
	StatusCode *int      `json:"status_code"`
	Error      *string   `json:"error"`
}

func showDelivery(d *webhook.Delivery) deliveryBody {
	return deliveryBody{
		ID: d.ID, WebhookID: d.Endpoint, Event: d.Event, Payload: link.JSON(d.Payload), Status: lower(d.Status),
		NextAttemptAt: ptr.OrNil(d.DueAt.UTC()), CreatedAt: d.CreatedAt.UTC(),
		Attempts: sliceutil.Map(d.Attempts, func(a webhook.Attempt) attemptBody {
			return attemptBody{a.At.UTC(), a.Duration.Milliseconds(), ptr.OrNil(a.StatusCode), ptr.OrNil(a.Error)}
		}),
	}
}

func (a *api) listDeliveries(r *request) (reply, error) {
	status := choose(&r.query.input, "status", r.query.text("status"), webhook.Pending, webhook.Delivered, webhook.Failed)
	asked, err := r.query.page()
	if err != nil {
		return reply{}, err
	}
	page, err := a.Webhooks.Deliveries(r.Context(), r.caller, r.code, status, asked)
	if err != nil {
		return reply{}, err
	}
	held := 0
	for _, d := range page.Items {
		held += len(d.Payload)
	}
	return ok(showPage(paging.Map(page, showDelivery))), admission.UseMemory(r.Context(), held)
}

func (a *api) testWebhook(r *request) (reply, error) {
	if err := a.chargeEdit(r); err != nil {
		return reply{}, err
	}
	return queued(a.Webhooks.SendTest(r.Context(), r.caller, r.code))
}

func (a *api) replayDelivery(r *request) (reply, error) {
	if err := a.chargeEdit(r); err != nil {
		return reply{}, err
	}
	return queued(a.Webhooks.Replay(r.Context(), r.caller, r.code))
}

func queued(d *webhook.Delivery, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusAccepted, body: showDelivery(d)}, nil
}
