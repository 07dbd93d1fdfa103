package rest

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"hopline/internal/auth"
	"hopline/internal/integration/webhook"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
)

const usualOverlapHours = 24

type webhookBody struct {
	ID             string          `json:"id"`
	URL            string          `json:"url"`
	Description    *string         `json:"description"`
	Events         []webhook.Event `json:"events"`
	Tag            *string         `json:"tag"`
	Enabled        bool            `json:"enabled"`
	DisabledReason *string         `json:"disabled_reason"`
	MakerID        *auth.UserID    `json:"maker_id"`
	MakerName      *string         `json:"maker_name"`
	FailingSince   *time.Time      `json:"failing_since"`
	PausedUntil    *time.Time      `json:"paused_until"`
	CreatedAt      time.Time       `json:"created_at"`
	UpdatedAt      time.Time       `json:"updated_at"`
}

func (a *api) showWebhook(e *webhook.Endpoint) webhookBody {
	body := webhookBody{
		ID: e.ID, URL: e.URL, Description: ptr.OrNil(e.Description), Events: e.Events, Tag: ptr.OrNil(e.Tag),
		Enabled: e.Stopped() == "", DisabledReason: ptr.OrNil(lower(e.Stopped())), MakerID: ptr.OrNil(e.Maker.User), MakerName: ptr.OrNil(e.Maker.Name),
		FailingSince: ptr.OrNil(e.FailingSince.UTC()), CreatedAt: e.CreatedAt.UTC(), UpdatedAt: e.UpdatedAt.UTC(),
	}
	if e.PausedUntil.After(a.Now()) {
		body.PausedUntil = new(e.PausedUntil.UTC())
	}
	return body
}

func (a *api) withWebhook(e *webhook.Endpoint, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	return ok(a.showWebhook(e)), nil
}

func (a *api) withSecret(e *webhook.Endpoint, secret string, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	return ok(map[string]any{"webhook": a.showWebhook(e), "secret": secret}), nil
}

// chargeEdit ends the reading of the query, and counts a change to a webhook as one of the caller's edits, as GraphQL does.
func (a *api) chargeEdit(r *request) error {
	if err := r.query.finish(); err != nil || !r.caller.Has(auth.Manage) {
		return err
	}
	return a.Links.ChargeEdit(r.Context(), r.caller)
}

func (a *api) listWebhooks(r *request) (reply, error) {
	asked, err := r.query.page()
	if err != nil {
		return reply{}, err
	}
	page, err := a.Webhooks.List(r.Context(), r.caller, asked)
	return ok(showPage(paging.Map(page, a.showWebhook))), err
}

func (a *api) getWebhook(r *request) (reply, error) {
	if err := r.query.finish(); err != nil {
		return reply{}, err
	}
	return a.withWebhook(a.Webhooks.Get(r.Context(), r.caller, r.code))
}

func (a *api) createWebhook(r *request) (reply, error) {
	input, err := decode(r, func(o *object) webhook.Input {
		return webhook.Input{
			URL: o.requiredText("url"), Description: orZero(o.text("description")), Tag: o.text("tag").Value,
			Events: orZero(field[[]webhook.Event](o, "events", "an array of strings")),
		}
	})
	if err == nil {
		err = a.chargeEdit(r)
	}
	if err != nil {
		return reply{}, err
	}
	made, secret, err := a.Webhooks.Create(r.Context(), r.caller, input)
	answer, err := a.withSecret(made, secret, err)
	if err == nil {
		answer.status, answer.location = http.StatusCreated, (&url.URL{Path: a.BasePath + prefix + "/webhooks/" + made.ID}).EscapedPath()
	}
	return answer, err
}

func (a *api) updateWebhook(r *request) (reply, error) {
	edit, err := decode(r, func(o *object) webhook.Edit {
		edit := webhook.Edit{
			URL: o.text("url").Value, Events: field[[]webhook.Event](o, "events", "an array of strings").Value, Tag: o.text("tag"), Enabled: o.flag("enabled").Value,
		}
		if description := o.text("description"); description.Present {
			edit.Description = new(orZero(description))
		}
		return edit
	})
	if err == nil {
		err = a.chargeEdit(r)
	}
	if err != nil {
		return reply{}, err
	}
	return a.withWebhook(a.Webhooks.Update(r.Context(), r.caller, r.code, edit))
}

func (a *api) deleteWebhook(r *request) (reply, error) {
	if err := r.query.finish(); err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusNoContent}, a.Webhooks.Delete(r.Context(), r.caller, r.code)
}

func (a *api) takeOverWebhook(r *request) (reply, error) {
	if err := a.chargeEdit(r); err != nil {
		return reply{}, err
	}
	return a.withWebhook(a.Webhooks.TakeOver(r.Context(), r.caller, r.code))
}

func (a *api) rotateWebhookSecret(r *request) (reply, error) {
	hours, err := decode(r, func(o *object) int { return *cmp.Or(o.number("overlap_hours").Value, new(usualOverlapHours)) })
	if err == nil {
		err = a.chargeEdit(r)
	}
	if err != nil {
		return reply{}, err
	}
	const noOverflow = 1 << 20
	return a.withSecret(a.Webhooks.RotateSecret(r.Context(), r.caller, r.code, time.Duration(min(max(hours, -noOverflow), noOverflow))*time.Hour))
}
