package rest

import (
	"net/http"
	"time"

	"hopline/internal/click/conversion"
	"hopline/internal/platform/ptr"
)

func (a *api) recordConversion(r *request) (reply, error) {
	input, err := decodeAlone(r, func(o *object) conversion.Input {
		return conversion.Input{
			ClickID: o.requiredText("click_id"), Name: o.requiredText("name"), ExternalID: o.requiredText("external_id"),
			Amount:   field[int64](o, "amount", "a whole number in the currency's smallest unit, such as 4990 for 49.90").Value,
			Currency: orZero(o.text("currency")), At: orZero(o.time("at")),
		}
	})
	if err != nil {
		return reply{}, err
	}
	c, created, err := a.Conversions.Record(r.Context(), r.caller, input)
	if err != nil {
		return reply{}, err
	}
	answer := ok(struct {
		ID         string    `json:"id"`
		Name       string    `json:"name"`
		ExternalID string    `json:"external_id"`
		Amount     *int64    `json:"amount"`
		Currency   *string   `json:"currency"`
		At         time.Time `json:"at"`
		ClickedAt  time.Time `json:"clicked_at"`
	}{c.ID, c.Name, c.ExternalID, c.Amount(), ptr.OrNil(c.Money.Currency), c.At.UTC(), c.ClickedAt.UTC()})
	if created {
		answer.status = http.StatusCreated
	}
	return answer, nil
}
