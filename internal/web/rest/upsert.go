package rest

import (
	"net/http"

	"hopline/internal/link"
	"hopline/internal/link/service"
)

// An upsertResult is what a single upsert would have answered.
type upsertResult struct {
	Status  int       `json:"status"`
	Outcome string    `json:"outcome,omitempty"`
	Link    *linkBody `json:"link,omitempty"`
	Error   *problem  `json:"error,omitempty"`
}

func upsertInput(o *object) service.UpsertInput {
	clearPassword := string(o.values["password"]) == "null"
	return service.UpsertInput{Input: newLinkFields(o), ClearPassword: clearPassword}
}

func (a *api) upsertLink(r *request) (reply, error) {
	input, err := decodeAlone(r, upsertInput)
	if err != nil {
		return reply{}, err
	}
	result, err := a.Links.Upsert(r.Context(), r.caller, input)
	if err != nil {
		return reply{}, err
	}
	shown := a.showUpsert(r, result)
	return reply{status: shown.Status, location: a.locationOf(result.Link), body: map[string]any{"outcome": shown.Outcome, "link": shown.Link}}, nil
}

func (a *api) upsertLinks(r *request) (reply, error) {
	inputs, err := decodeAlone(r, func(o *object) (inputs []service.UpsertInput) {
		o.objects("links", link.MaxBulk, func(item *object) { inputs = append(inputs, upsertInput(item)) })
		return inputs
	})
	if err != nil {
		return reply{}, err
	}
	results, err := a.Links.UpsertMany(r.Context(), r.caller, inputs)
	shown := make([]upsertResult, len(results))
	for i, result := range results {
		shown[i] = a.showUpsert(r, result)
	}
	return ok(map[string]any{"results": shown}), err
}

func (a *api) showUpsert(r *request, result service.UpsertResult) upsertResult {
	if result.Err != nil {
		refused := explain(r, result.Err)
		return upsertResult{Status: refused.Status, Error: refused}
	}
	shown := upsertResult{Status: http.StatusOK, Outcome: lower(result.Outcome), Link: a.show(result.Link)}
	if result.Outcome == service.Created {
		shown.Status = http.StatusCreated
	}
	return shown
}
