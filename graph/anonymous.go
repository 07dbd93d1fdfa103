package graph

import (
	"context"
	"encoding/json"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
)

func (r queryResolver) Installation(context.Context) (*generated.Installation, error) {
	return &generated.Installation{
		OpenSignUp:          r.opts.Workspaces.AllowsSignUp(),
		AnonymousLinks:      r.opts.Workspaces.AllowsAnonymous(),
		PasswordResetByMail: r.opts.Users.MailsResets(),
		SingleSignOn:        r.opts.SignOn.On(),
		Passwords:           r.opts.Users.AllowsPasswords(),
		SendsMail:           r.opts.Users.SendsMail(),
		TrashSeconds:        int64(r.opts.Workspaces.TrashRetention().Seconds()),
		QRLogo:              r.opts.QRLogo,
	}, nil
}

func (r queryResolver) Challenge(ctx context.Context) (json.RawMessage, error) {
	if _, err := r.opts.Workspaces.Anonymous(auth.From(ctx).Address); err != nil {
		return nil, err
	}
	return r.opts.Captcha.Challenge(ctx)
}

// CreateAnonymousLink returns only the short URL and the code. An anonymous caller has no use for a
// Link's other fields.
func (r mutationResolver) CreateAnonymousLink(ctx context.Context, url, solution string) (*generated.AnonymousLinkPayload, error) {
	made, err := r.shortenAnonymously(ctx, url, solution)
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.AnonymousLinkPayload{UserErrors: problems}, err
	}
	return &generated.AnonymousLinkPayload{ShortURL: &made.ShortURL, Code: &made.Code}, nil
}

func (r *resolver) shortenAnonymously(ctx context.Context, url, solution string) (*link.Link, error) {
	anonymous, err := r.opts.Workspaces.Anonymous(auth.From(ctx).Address)
	if err != nil {
		return nil, err
	}
	if err := r.opts.Captcha.Redeem(ctx, solution); err != nil {
		return nil, err
	}
	result, err := r.opts.Links.Create(ctx, anonymous, link.Input{Settings: link.Settings{URL: url}}, "")
	return result.Link, err
}
