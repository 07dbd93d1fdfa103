package app

import (
	"context"
	"time"

	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/provider"
	"hopline/internal/abuse/recheck"
	"hopline/internal/app/config"
	"hopline/internal/platform/egress"
	"hopline/internal/platform/telemetry"
)

// scoreEvery is how long a new link can go without a spam score.
const scoreEvery = 2 * time.Second

// guards holds the parts that watch links after they are made.
type guards struct {
	checker    *recheck.Checker
	moderation *moderation.Service
}

// openGuards returns once the lists and domains are in memory, so that a process that has just
// started neither accepts a listed destination nor takes a custom domain for the default one.
func openGuards(ctx context.Context, c *core, p *people, metrics *telemetry.Metrics) (*guards, error) {
	if err := persist(ctx, c.Logger, c.lists.Sync); err != nil {
		return nil, err
	}
	if err := persist(ctx, c.Logger, c.domains.Refresh); err != nil {
		return nil, err
	}
	cfg := c.Config
	g := &guards{
		checker: recheck.New(recheck.Options{
			DB: c.db, Links: c.links, Lists: c.lists, Providers: providers(c.Options), Recheck: cfg.ProviderInterval, Now: c.Now,
			DeadLinks: recheck.DeadLinks{
				Every:  cfg.DeadLinkInterval,
				Client: egress.New(egress.Options{AllowPrivate: cfg.AllowPrivateEgress}),
			},
		}),
		moderation: moderation.New(c.db, moderation.Options{
			Links: c.links, Lists: c.lists, Workspaces: p.workspaces, Audit: c.audit, Limiter: c.limiter,
			ReportsPerHour: cfg.ReportRate, Caution: cfg.CautionPage, Now: c.Now, Logger: c.Logger,
		}),
	}
	publishLists(metrics, c.lists, c.Now)
	publishGuards(metrics, g)
	return g, nil
}

// feedClient has room for the largest public lists.
func feedClient(cfg *config.Config) *egress.Client {
	return egress.New(egress.Options{Timeout: 5 * time.Minute, MaxBytes: 512 << 20, AllowPrivate: cfg.AllowPrivateEgress})
}

// providers returns those that have a key.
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
