package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/routing"
)

func (r mutationResolver) PromoteVariant(ctx context.Context, id, variantID string) (*generated.LinkPayload, error) {
	promoted, err := r.opts.Links.Promote(ctx, auth.From(ctx), link.ParseID(id), variantID)
	return r.linkPayload(ctx, promoted, err)
}

func rulesOf(rules []generated.RuleInput) []routing.Rule {
	return each(rules, func(in generated.RuleInput) routing.Rule {
		return routing.Rule{
			Countries:        in.Countries,
			Devices:          in.Devices,
			OperatingSystems: in.OperatingSystems,
			Languages:        in.Languages,
			Parameters:       each(in.Parameters, parameterOf),
			From:             orZero(in.From),
			Until:            orZero(in.Until),
			URL:              in.URL,
		}
	})
}

func ruleNode(r routing.Rule) generated.Rule {
	return generated.Rule{
		Countries:        r.Countries,
		Devices:          r.Devices,
		OperatingSystems: r.OperatingSystems,
		Languages:        r.Languages,
		Parameters:       each(r.Parameters, parameterNode),
		From:             timeOrNull(r.From),
		Until:            timeOrNull(r.Until),
		URL:              r.URL,
	}
}

func parameterOf(in generated.QueryParameterInput) routing.Parameter {
	return routing.Parameter{Name: in.Name, Value: orZero(in.Value)}
}

func parameterNode(p routing.Parameter) generated.QueryParameter {
	return generated.QueryParameter{Name: p.Name, Value: orNull(p.Value)}
}

func variantsOf(variants []generated.VariantInput) []routing.Variant {
	return each(variants, func(in generated.VariantInput) routing.Variant {
		return routing.Variant{ID: orZero(in.ID), URL: in.URL, Weight: in.Weight}
	})
}

func variantNode(v routing.Variant) generated.Variant {
	return generated.Variant{ID: v.ID, URL: v.URL, Weight: v.Weight}
}

func deepLinksOf(in generated.DeepLinksInput) routing.DeepLinks {
	return routing.DeepLinks{IOS: orZero(in.Ios), Android: orZero(in.Android), Fallback: orZero(in.Fallback)}
}

func deepLinksNode(d routing.DeepLinks) generated.DeepLinks {
	return generated.DeepLinks{Ios: orNull(d.IOS), Android: orNull(d.Android), Fallback: orNull(d.Fallback)}
}

func cardOf(in generated.SocialCardInput) link.Card {
	return link.Card{Title: orZero(in.Title), Description: orZero(in.Description), ImageURL: orZero(in.ImageURL)}
}

func cardNode(c link.Card) generated.SocialCard {
	return generated.SocialCard{Title: orNull(c.Title), Description: orNull(c.Description), ImageURL: orNull(c.ImageURL)}
}
