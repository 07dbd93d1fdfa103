package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r mutationResolver) PromoteVariant(ctx context.Context, id, variantID string) (*generated.LinkPayload, error) {
	promoted, err := r.opts.Links.Promote(ctx, auth.From(ctx), link.ParseID(id), variantID)
	return r.linkPayload(ctx, promoted, err)
}

func rulesOf(rules []generated.RuleInput) []routing.Rule {
	return sliceutil.Map(rules, func(in generated.RuleInput) routing.Rule {
		return routing.Rule{
			Countries:        in.Countries,
			Devices:          in.Devices,
			OperatingSystems: in.OperatingSystems,
			Languages:        in.Languages,
			Parameters:       sliceutil.Map(in.Parameters, parameterOf),
			From:             ptr.OrZero(in.From),
			Until:            ptr.OrZero(in.Until),
			URL:              in.URL,
		}
	})
}

func parameterOf(in generated.QueryParameterInput) routing.Parameter {
	return routing.Parameter{Name: in.Name, Value: ptr.OrZero(in.Value)}
}

func variantsOf(variants []generated.VariantInput) []routing.Variant {
	return sliceutil.Map(variants, func(in generated.VariantInput) routing.Variant {
		return routing.Variant{ID: ptr.OrZero(in.ID), URL: in.URL, Weight: in.Weight}
	})
}
