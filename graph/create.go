package graph

import (
	"context"
	"strconv"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/shortcode"
)

func (r mutationResolver) CreateLink(ctx context.Context, input generated.CreateLinkInput, idempotencyKey *string) (*generated.LinkPayload, error) {
	result, err := r.links.Create(ctx, auth.From(ctx), linkInput(input), orZero(idempotencyKey))
	problems, err := userErrors(ctx, err, "input")
	return &generated.LinkPayload{Link: r.link(result.Link), Reused: result.Reused, UserErrors: problems}, err
}

func (r mutationResolver) CreateLinks(ctx context.Context, given []generated.CreateLinkInput, idempotencyKey *string) (*generated.CreateLinksPayload, error) {
	results, err := r.links.CreateMany(ctx, auth.From(ctx), each(given, linkInput), orZero(idempotencyKey))
	if err != nil {
		problems, err := userErrors(ctx, err, "inputs")
		return &generated.CreateLinksPayload{UserErrors: problems}, err
	}
	payloads, err := r.linkPayloads(results, func(i int, err error) ([]generated.UserError, error) {
		return userErrors(ctx, err, "inputs", strconv.Itoa(i))
	})
	return &generated.CreateLinksPayload{Results: payloads}, err
}

func linkInput(in generated.CreateLinkInput) link.Input {
	return link.Input{
		URL:           in.URL,
		Alias:         in.Alias,
		Domain:        in.Domain,
		CodeStyle:     shortcode.Style(orZero(in.CodeStyle)),
		Prefix:        in.Prefix,
		ReuseExisting: in.ReuseExisting,
		Title:         orZero(in.Title),
		Tags:          in.Tags,
		ExternalID:    orZero(in.ExternalID),
		Metadata:      in.Metadata,
		Redirect:      redirectStatuses[in.RedirectType],
		StartsAt:      in.StartsAt,
		ExpiresAt:     optional(in.ExpiresAt),
		MaxClicks:     in.MaxClicks,

		FallbackURL:        in.FallbackURL,
		FallbackWhenBroken: in.FallbackWhenBroken,

		Rules:        rulesOf(in.Rules),
		Variants:     variantsOf(in.Variants),
		DeepLinks:    deepLinksOf(orZero(in.DeepLinks)),
		UTM:          utmOf(orZero(in.Utm)),
		UTMTemplate:  in.UtmTemplate,
		ForwardQuery: in.ForwardQuery,
		Password:     in.Password,
		Card:         cardOf(orZero(in.Card)),
		FetchTitle:   in.FetchTitle,
	}
}
