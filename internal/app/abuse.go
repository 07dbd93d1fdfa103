package app

import (
	"context"
	"time"

	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/provider"
	"hopline/internal/abuse/recheck"
	"hopline/internal/app/config"
	"hopline/internal/link/screening"
	"hopline/internal/platform/egress"
	"hopline/internal/platform/telemetry"
)

// scoreEvery is how long a new link can go without a spam score.
const scoreEvery = 2 * time.Second

// abuseServices holds the services that check links after they are created.
type abuseServices struct {
	checker    *recheck.Checker
	moderation *moderation.Service
}

// openAbuseServices returns once the lists and domains are in memory, so that a process that has just
// started neither accepts a listed destination nor takes a custom domain for the default one.
func openAbuseServices(ctx context.Context, c *core, accounts *accountServices, metrics *telemetry.Metrics) (*abuseServices, error) {
	if err := retryStartup(ctx, c.Logger, c.lists.Sync); err != nil {
		return nil, err
	}
	if err := retryStartup(ctx, c.Logger, c.domains.Refresh); err != nil {
		return nil, err
	}
	cfg := c.Config
	abuse := &abuseServices{
		checker: recheck.New(recheck.Options{
			DB: c.db, Links: screening.New(c.links), Lists: c.lists, Providers: providers(c.Options), Recheck: cfg.ProviderInterval, Now: c.Now,
			Deleted: accounts.workspaces.Deleted,
			DeadLinks: recheck.DeadLinks{
				Every:  cfg.DeadLinkInterval,
				Client: egress.New(egress.Options{AllowPrivate: cfg.AllowPrivateEgress}),
			},
		}),
		moderation: moderation.New(c.db, moderation.Options{
			Links: screening.New(c.links), Lists: c.lists, Workspaces: accounts.workspaces, Audit: c.audit, Limiter: c.limiter,
			ReportsPerHour: cfg.ReportRate, Caution: cfg.CautionPage, Now: c.Now, Logger: c.Logger,
		}),
	}
	publishLists(metrics, c.lists, c.Now)
	publishAbuse(metrics, abuse)
	return abuse, nil
}

// feedClient downloads block lists. Its limits allow for the largest public ones.
func feedClient(cfg *config.Config) *egress.Client {
	return egress.New(egress.Options{Timeout: 5 * time.Minute, MaxBytes: 512 << 20, AllowPrivate: cfg.AllowPrivateEgress})
}

// providers returns the reputation providers that have an API key.
func providers(opts Options) (all []recheck.Provider) {
	// A redirect would carry the key to another host.
	client := egress.New(egress.Options{AllowPrivate: opts.Config.AllowPrivateEgress, NoRedirects: true})
	optionsOf := func(p config.Provider) provider.Options {
		return provider.Options{Key: p.Key, Endpoint: p.URL, Client: client, Now: opts.Now}
	}
	if p := opts.Config.SafeBrowsing; p.Key != "" {
		all = append(all, recheck.Provider{Provider: provider.NewSafeBrowsing(optionsOf(p)), DailyBudget: p.Budget})
	}
	if p := opts.Config.WebRisk; p.Key != "" {
		all = append(all, recheck.Provider{Provider: provider.NewWebRisk(optionsOf(p)), DailyBudget: p.Budget})
	}
	return all
}
