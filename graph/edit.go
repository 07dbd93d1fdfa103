package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"hopline/graph/generated"
	"hopline/internal/access"
	"hopline/internal/link"
)

func (r mutationResolver) UpdateLink(ctx context.Context, id string, input generated.UpdateLinkInput) (*generated.LinkPayload, error) {
	updated, err := r.links.Update(ctx, access.From(ctx), link.ParseID(id), linkEdit(input))
	problems, err := userErrors(ctx, err, "input")
	return &generated.LinkPayload{Link: r.link(updated), UserErrors: problems}, err
}

func (r mutationResolver) DeleteLink(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.links.Delete(ctx, access.From(ctx), link.ParseID(id)))
}

func linkEdit(in generated.UpdateLinkInput) link.Edit {
	redirect := link.Optional[int]{Present: in.RedirectType.IsSet()}
	if name := in.RedirectType.Value(); name != nil {
		redirect = link.Set(redirectStatuses[*name])
	}
	return link.Edit{
		URL:        optional(in.URL),
		Alias:      optional(in.Alias),
		Title:      optional(in.Title),
		Tags:       optionalSlice(in.Tags),
		ExternalID: optional(in.ExternalID),
		Metadata:   optionalSlice(in.Metadata),
		Redirect:   redirect,
		StartsAt:   optional(in.StartsAt),
		ExpiresAt:  optional(in.ExpiresAt),
		MaxClicks:  optional(in.MaxClicks),
		Disabled:   optional(in.Disabled),

		FallbackURL:        optional(in.FallbackURL),
		FallbackWhenBroken: optional(in.FallbackWhenBroken),
	}
}

func optional[T any](field graphql.Omittable[*T]) link.Optional[T] {
	return link.Optional[T]{Present: field.IsSet(), Value: field.Value()}
}

func optionalSlice[S ~[]E, E any](field graphql.Omittable[S]) link.Optional[S] {
	if field.Value() == nil {
		return link.Optional[S]{Present: field.IsSet()}
	}
	return link.Set(field.Value())
}
