package graph

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/integration/webhook"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r queryResolver) Webhook(ctx context.Context, id string) (*generated.Webhook, error) {
	found, err := r.opts.Webhooks.Get(ctx, auth.From(ctx), id)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return new(r.webhookNode(found)), nil
}

func (r queryResolver) Webhooks(ctx context.Context, first int, after *string) (*generated.WebhookConnection, error) {
	return list[generated.WebhookConnection](ctx, first, after, r.opts.Webhooks.List, r.webhookNode)
}

func (r queryResolver) WebhookDeliveries(ctx context.Context, id string, status *generated.WebhookDeliveryStatus, first int, after *string) (*generated.WebhookDeliveryConnection, error) {
	read := func(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[*webhook.Delivery], error) {
		return r.opts.Webhooks.Deliveries(ctx, caller, id, webhook.Status(ptr.OrZero(status)), page)
	}
	deliveries, err := list[generated.WebhookDeliveryConnection](ctx, first, after, read, deliveryNode)
	return deliveries, unlessMissing(err)
}

func (r mutationResolver) CreateWebhook(ctx context.Context, in generated.CreateWebhookInput) (*generated.WebhookSecretPayload, error) {
	made, secret, err := r.opts.Webhooks.Create(ctx, auth.From(ctx), webhook.Input{
		URL: in.URL, Description: ptr.OrZero(in.Description), Events: sliceutil.Map(in.Events, webhookEvent), Tag: in.Tag,
	})
	node, problems, err := outcome(ctx, made, err, r.webhookNode, "input")
	return &generated.WebhookSecretPayload{Webhook: node, Secret: ptr.OrNil(secret), UserErrors: problems}, err
}

func (r mutationResolver) UpdateWebhook(ctx context.Context, id string, in generated.UpdateWebhookInput) (*generated.WebhookPayload, error) {
	edit := webhook.Edit{URL: in.URL, Description: in.Description, Enabled: in.Enabled}
	edit.Tag.Value, edit.Tag.Present = in.Tag.ValueOK()
	if in.Events != nil {
		edit.Events = new(sliceutil.Map(in.Events, webhookEvent))
	}
	updated, err := r.opts.Webhooks.Update(ctx, auth.From(ctx), id, edit)
	node, problems, err := outcome(ctx, updated, err, r.webhookNode, "input")
	return &generated.WebhookPayload{Webhook: node, UserErrors: problems}, err
}

func (r mutationResolver) TakeOverWebhook(ctx context.Context, id string) (*generated.WebhookPayload, error) {
	taken, err := r.opts.Webhooks.TakeOver(ctx, auth.From(ctx), id)
	node, problems, err := outcome(ctx, taken, err, r.webhookNode)
	return &generated.WebhookPayload{Webhook: node, UserErrors: problems}, err
}

func (r mutationResolver) DeleteWebhook(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Webhooks.Delete(ctx, auth.From(ctx), id))
}

func (r mutationResolver) RotateWebhookSecret(ctx context.Context, id string, overlapHours int) (*generated.WebhookSecretPayload, error) {
	const noOverflow = 1 << 20
	overlap := time.Duration(min(max(overlapHours, -noOverflow), noOverflow)) * time.Hour
	rotated, secret, err := r.opts.Webhooks.RotateSecret(ctx, auth.From(ctx), id, overlap)
	node, problems, err := outcome(ctx, rotated, err, r.webhookNode)
	return &generated.WebhookSecretPayload{Webhook: node, Secret: ptr.OrNil(secret), UserErrors: problems}, err
}

func (r mutationResolver) TestWebhook(ctx context.Context, id string) (*generated.WebhookDeliveryPayload, error) {
	queued, err := r.opts.Webhooks.SendTest(ctx, auth.From(ctx), id)
	return deliveryPayload(ctx, queued, err)
}

func (r mutationResolver) ReplayWebhookDelivery(ctx context.Context, id string) (*generated.WebhookDeliveryPayload, error) {
	queued, err := r.opts.Webhooks.Replay(ctx, auth.From(ctx), id)
	return deliveryPayload(ctx, queued, err)
}

func deliveryPayload(ctx context.Context, d *webhook.Delivery, err error) (*generated.WebhookDeliveryPayload, error) {
	node, problems, err := outcome(ctx, d, err, deliveryNode)
	return &generated.WebhookDeliveryPayload{Delivery: node, UserErrors: problems}, err
}

// webhookEvent and eventName convert between LINK_CREATED and link.created.
func webhookEvent(name generated.WebhookEvent) webhook.Event {
	return fromEnum[webhook.Event](strings.Replace(string(name), "_", ".", 1))
}

func eventName(event webhook.Event) generated.WebhookEvent {
	return toEnum[generated.WebhookEvent](strings.Replace(string(event), ".", "_", 1))
}

func (r *resolver) webhookNode(e *webhook.Endpoint) generated.Webhook {
	node := generated.Webhook{
		ID:             e.ID,
		URL:            e.URL,
		Description:    ptr.OrNil(e.Description),
		Events:         sliceutil.Map(e.Events, eventName),
		Tag:            ptr.OrNil(e.Tag),
		Enabled:        e.Stopped() == "",
		DisabledReason: ptr.OrNil(generated.WebhookDisabledReason(e.Stopped())),
		MakerID:        ptr.OrNil(string(e.Maker.User)),
		MakerName:      ptr.OrNil(e.Maker.Name),
		FailingSince:   timeOrNull(e.FailingSince),
		CreatedAt:      e.CreatedAt,
		UpdatedAt:      e.UpdatedAt,
	}
	if e.PausedUntil.After(r.opts.Now()) {
		node.PausedUntil = &e.PausedUntil
	}
	return node
}

func deliveryNode(d *webhook.Delivery) generated.WebhookDelivery {
	return generated.WebhookDelivery{
		ID:            d.ID,
		WebhookID:     d.Endpoint,
		Event:         eventName(d.Event),
		Payload:       json.RawMessage(d.Payload),
		Status:        generated.WebhookDeliveryStatus(d.Status),
		Attempts:      sliceutil.Map(d.Attempts, attemptNode),
		NextAttemptAt: timeOrNull(d.DueAt),
		CreatedAt:     d.CreatedAt,
	}
}

func attemptNode(a webhook.Attempt) generated.WebhookAttempt {
	return generated.WebhookAttempt{At: a.At, DurationMs: int(a.Duration.Milliseconds()), StatusCode: ptr.OrNil(a.StatusCode), Error: ptr.OrNil(a.Error)}
}
