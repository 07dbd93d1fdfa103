package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/click/conversion"
	"hopline/internal/platform/ptr"
)

func (r mutationResolver) RecordConversion(ctx context.Context, in generated.ConversionInput) (*generated.ConversionPayload, error) {
	stored, created, err := r.opts.Conversions.Record(ctx, auth.From(ctx), conversion.Input{
		ClickID: in.ClickID, Name: in.Name, ExternalID: in.ExternalID, Amount: in.Amount, Currency: ptr.OrZero(in.Currency), At: ptr.OrZero(in.At),
	})
	node, problems, err := outcome(ctx, stored, err, conversionNode, "input")
	return &generated.ConversionPayload{Conversion: node, Created: created, UserErrors: problems}, err
}

func conversionNode(c *conversion.Conversion) generated.Conversion {
	return generated.Conversion{
		ID: c.ID, Name: c.Name, ExternalID: c.ExternalID, Amount: c.Amount(), Currency: ptr.OrNil(c.Money.Currency), At: c.At, ClickedAt: c.ClickedAt,
	}
}
