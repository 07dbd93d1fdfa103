package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
)

func (r mutationResolver) UpdateLink(ctx context.Context, id string, input generated.UpdateLinkInput, expectedRevision *int) (*generated.LinkPayload, error) {
	edit := linkEdit(input)
	edit.ExpectedRevision = revisionOf(expectedRevision)
	updated, err := r.links.Update(ctx, auth.From(ctx), link.ParseID(id), edit)
	return r.linkPayload(ctx, updated, err, "input")
}

func (r *resolver) linkPayload(ctx context.Context, l *link.Link, err error, input ...string) (*generated.LinkPayload, error) {
	problems, err := userErrors(ctx, err, input...)
	return &generated.LinkPayload{Link: r.link(l), UserErrors: problems}, err
}

func (r mutationResolver) DeleteLink(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.links.Delete(ctx, auth.From(ctx), link.ParseID(id)))
}

func linkEdit(in generated.UpdateLinkInput) link.Edit {
	return link.Edit{
		URL:        optional(in.URL),
		Alias:      optional(in.Alias),
		Title:      optional(in.Title),
		Tags:       optionalSlice(in.Tags),
		ExternalID: optional(in.ExternalID),
		Metadata:   optionalSlice(in.Metadata),
		Redirect:   converted(optional(in.RedirectType), func(name generated.RedirectType) int { return redirectStatuses[name] }),
		StartsAt:   optional(in.StartsAt),
		ExpiresAt:  optional(in.ExpiresAt),
		MaxClicks:  optional(in.MaxClicks),
		ResetSpent: orZero(in.ResetSpentClicks),
		Disabled:   optional(in.Disabled),

		FallbackURL:        optional(in.FallbackURL),
		FallbackWhenBroken: optional(in.FallbackWhenBroken),

		Rules:        converted(optionalSlice(in.Rules), rulesOf),
		Variants:     converted(optionalSlice(in.Variants), variantsOf),
		DeepLinks:    converted(optional(in.DeepLinks), deepLinksOf),
		UTM:          converted(optional(in.Utm), utmOf),
		UTMTemplate:  optional(in.UtmTemplate),
		ForwardQuery: optional(in.ForwardQuery),
		Password:     optional(in.Password),
		Card:         converted(optional(in.Card), cardOf),
		FetchTitle:   optional(in.FetchTitle),
	}
}

func revisionOf(given *int) *int64 {
	if given == nil {
		return nil
	}
	return new(int64(*given))
}
