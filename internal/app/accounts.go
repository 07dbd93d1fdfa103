package app

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/auth/sso"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/mail"
	"hopline/internal/web/signon"
)

// accountServices holds the services of the auth area.
type accountServices struct {
	users      *user.Users
	workspaces *workspace.Service
	// signOn is nil while single sign-on is off.
	signOn *sso.Client
}

func openAccountServices(ctx context.Context, c *core, baseURL string) (*accountServices, error) {
	cfg := c.Config
	var sender *mail.Sender
	if cfg.SMTPURL != "" {
		var err error
		if sender, err = mail.New(cfg.SMTPURL, cfg.MailFrom); err != nil {
			return nil, fmt.Errorf("HOPLINE_SMTP_URL: %w", err)
		}
	}
	accounts := &accountServices{}
	return accounts, retryStartup(ctx, c.Logger, func(ctx context.Context) (err error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		accounts.users, err = user.Open(ctx, user.Options{
			DB: c.db, Hasher: c.passwords, Limiter: c.limiter, Mail: sender, BaseURL: baseURL, Now: c.Now, Logger: c.Logger,
			Audit: c.audit, NoPasswords: !cfg.Passwords,
		})
		if err == nil && cfg.OIDC.Issuer != "" {
			accounts.signOn, err = sso.Open(ctx, sso.Options{
				Settings: cfg.OIDC, DB: c.db, CallbackURL: baseURL + signon.CallbackPath, Groups: len(cfg.Admission.Groups) > 0, Now: c.Now, Logger: c.Logger,
			})
		}
		if err != nil {
			return err
		}
		accounts.workspaces, err = workspace.Open(ctx, workspace.Options{
			DB: c.db, Users: accounts.users, Audit: c.audit, BaseURL: baseURL, Now: c.Now, Logger: c.Logger,
			AdminKey:       cfg.AdminAPIKey,
			OpenSignUp:     cfg.OpenSignUp,
			OpenWorkspaces: cfg.OpenWorkspaces,
			Anonymous:      cfg.AnonymousLinks,
			Admission:      cfg.Admission,
			TrashRetention: cfg.TrashRetention,
			OnDelete:       c.purgeWorkspace,
			Quotas:         workspace.Quotas{Anonymous: cfg.QuotaAnonymous, Registered: cfg.QuotaRegistered, Premium: cfg.QuotaPremium},
		})
		c.links.Workspaces = accounts.workspaces
		return err
	})
}

// WithUsers runs an admin command on the installation's users. It needs no Redis.
func WithUsers(ctx context.Context, opts Options, command func(*user.Users) error) error {
	return WithDatabase(ctx, opts, func(db *mongo.Database) error {
		cfg := opts.Config
		users, err := user.Open(ctx, user.Options{
			DB: db, Hasher: password.New(opts.PasswordCost), Audit: audit.New(db, opts.Logger, opts.Now), NoPasswords: !cfg.Passwords,
			BaseURL: cfg.PublicURL(cfg.Addr).String(), Now: opts.Now, Logger: opts.Logger,
		})
		if err != nil {
			return err
		}
		return command(users)
	})
}

// credentials are the installation admin's. The password and the key are empty unless this start made them.
type credentials struct{ email, password, key string }

// ensureAdmin gives the installation an admin and an admin key, unless it already has them.
func (accounts *accountServices) ensureAdmin(ctx context.Context, c *core) (made credentials, err error) {
	// Every attempt uses the same values, in case an earlier one stored them and lost the acknowledgement.
	secret, key := password.Generate(), workspace.NewKey()
	err = retryStartup(ctx, c.Logger, func(ctx context.Context) error {
		// Ctrl-C must not cancel this between the write and its acknowledgement, or the credentials would never be shown.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
		defer cancel()
		admin, created, err := accounts.users.EnsureAdmin(ctx, c.Config.AdminEmail, secret)
		if err != nil {
			return err
		}
		made.email = admin.Email
		if created {
			made.password = secret
		}
		if err := accounts.workspaces.AdoptAdmin(ctx, admin.ID); err != nil {
			return err
		}
		if created, err = accounts.workspaces.EnsureAdminKey(ctx, key); created {
			made.key = key
		}
		return err
	})
	return made, err
}
