package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link/routing"
	"hopline/internal/link/utm"
)

func (r queryResolver) UtmTemplates(ctx context.Context) ([]generated.UtmTemplate, error) {
	templates, err := r.opts.Links.UTMTemplates(ctx, auth.From(ctx))
	return each(templates, templateNode), err
}

func (r mutationResolver) SaveUtmTemplate(ctx context.Context, name string, fields generated.UtmInput) (*generated.UtmTemplatePayload, error) {
	saved, err := r.opts.Links.SaveUTMTemplate(ctx, auth.From(ctx), utm.Template{Name: name, UTM: utmOf(fields)})
	node, problems, err := outcome(ctx, saved, err, templateNode)
	return &generated.UtmTemplatePayload{Template: node, UserErrors: problems}, err
}

func (r mutationResolver) DeleteUtmTemplate(ctx context.Context, name string) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Links.DeleteUTMTemplate(ctx, auth.From(ctx), name))
}

func templateNode(t utm.Template) generated.UtmTemplate {
	return generated.UtmTemplate{Name: t.Name, Utm: new(utmNode(t.UTM))}
}

func utmOf(in generated.UtmInput) routing.UTM {
	return routing.UTM{
		Source: orZero(in.Source), Medium: orZero(in.Medium), Campaign: orZero(in.Campaign), Term: orZero(in.Term), Content: orZero(in.Content),
	}
}

func utmNode(u routing.UTM) generated.Utm {
	return generated.Utm{
		Source: orNull(u.Source), Medium: orNull(u.Medium), Campaign: orNull(u.Campaign), Term: orNull(u.Term), Content: orNull(u.Content),
	}
}
