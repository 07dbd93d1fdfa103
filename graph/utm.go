package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link/routing"
	"hopline/internal/link/utm"
)

func (r queryResolver) UtmTemplates(ctx context.Context) ([]utm.Template, error) {
	return r.opts.Links.UTMTemplates(ctx, auth.From(ctx))
}

func (r mutationResolver) SaveUtmTemplate(ctx context.Context, name string, fields routing.UTM) (*generated.UtmTemplatePayload, error) {
	saved, err := r.opts.Links.SaveUTMTemplate(ctx, auth.From(ctx), utm.Template{Name: name, UTM: fields})
	node, problems, err := outcome(ctx, saved, err, same)
	return &generated.UtmTemplatePayload{Template: node, UserErrors: problems}, err
}

func (r mutationResolver) DeleteUtmTemplate(ctx context.Context, name string) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Links.DeleteUTMTemplate(ctx, auth.From(ctx), name))
}
