package app

import (
	"context"
	"fmt"

	"hopline/internal/auth/password"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/mail"
)

// people holds the parts that know who is calling.
type people struct {
	users      *user.Users
	workspaces *workspace.Service
}

func openPeople(ctx context.Context, c *core, baseURL string) (*people, error) {
	cfg := c.Config
	var sender *mail.Sender
	if cfg.SMTPURL != "" {
		var err error
		if sender, err = mail.New(cfg.SMTPURL, cfg.MailFrom); err != nil {
			return nil, fmt.Errorf("HOPLINE_SMTP_URL: %w", err)
		}
	}
	p := &people{}
	return p, persist(ctx, c.Logger, func(ctx context.Context) (err error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		p.users, err = user.Open(ctx, user.Options{
			DB: c.db, Hasher: c.passwords, Limiter: c.limiter, Mail: sender, BaseURL: baseURL, Now: c.Now, Logger: c.Logger,
		})
		if err != nil {
			return err
		}
		p.workspaces, err = workspace.Open(ctx, workspace.Options{
			DB: c.db, Users: p.users, Audit: c.audit, BaseURL: baseURL, Now: c.Now, Logger: c.Logger,
			AdminKey:       cfg.AdminAPIKey,
			OpenSignUp:     cfg.OpenSignUp,
			OpenWorkspaces: cfg.OpenWorkspaces,
			Anonymous:      cfg.AnonymousLinks,
			Quotas:         workspace.Quotas{Anonymous: cfg.QuotaAnonymous, Registered: cfg.QuotaRegistered, Premium: cfg.QuotaPremium},
		})
		return err
	})
}

// credentials are the installation admin's. The password and the key are empty unless this start made them.
type credentials struct{ email, password, key string }

// offerAdmin proposes a password and a key, which are taken if the installation has none yet.
func (p *people) offerAdmin(ctx context.Context, c *core) (made credentials, err error) {
	// Each try offers the same ones, in case an earlier try stored them and never heard so.
	secret, key := password.Generate(), workspace.NewKey()
	err = persist(ctx, c.Logger, func(ctx context.Context) error {
		// A Ctrl-C must not cut in between storing them and hearing that they were stored.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
		defer cancel()
		admin, taken, err := p.users.EnsureAdmin(ctx, c.Config.AdminEmail, secret)
		if err != nil {
			return err
		}
		made.email = admin.Email
		if taken {
			made.password = secret
		}
		if err := p.workspaces.AdoptAdmin(ctx, admin.ID); err != nil {
			return err
		}
		if taken, err = p.workspaces.EnsureAdminKey(ctx, key); taken {
			made.key = key
		}
		return err
	})
	return made, err
}
