package app

import (
	"context"
	"slices"
	"time"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/integration/cdn"
	"hopline/internal/link/screening"
	"hopline/internal/link/tag"
	"hopline/internal/link/title"
	"hopline/internal/platform/egress"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
)

// follow keeps up to date what every process holds in memory.
func (c *core) follow(in *background, accounts *accountServices) {
	in.run(func(ctx context.Context) { c.changes.Run(ctx, c.db, c.Logger) })
	in.run(func(ctx context.Context) { c.lists.Run(ctx, &c.changes) })
	in.run(c.disk.Run)
	in.run(c.updateGeo)
	in.run(func(ctx context.Context) { c.domains.Watch(ctx, &c.changes, blocklist.Versions) })
	in.run(func(ctx context.Context) { accounts.workspaces.Watch(ctx, &c.changes) })
}

// work starts everything that a worker does, whether it runs apart or in a server.
func (c *core) work(in *background, abuse *abuseServices, integration *integrationServices) {
	in.run(c.loadLists)
	in.run(c.takeBackups)
	in.run(c.reindex)
	in.run(c.codes.TrimPool)
	in.run(func(ctx context.Context) { c.ledger.Run(ctx, &c.changes, c.queue) })
	in.run(func(ctx context.Context) { integration.webhooks.Run(ctx, &c.changes) })
	in.run(func(ctx context.Context) {
		if err := c.queue.Work(ctx, &c.changes, c.Logger, c.jobs(abuse, integration)...); err != nil {
			c.Logger.Error("the background jobs did not start", "error", err)
		}
	})
}

func (c *core) jobs(abuse *abuseServices, integration *integrationServices) []queue.Job {
	expiry := c.links.ExpiryJob(c.Config.ExpiryGrace)
	expiry.Every = c.Config.ExpirySweepInterval
	pages := egress.New(egress.Options{AllowPrivate: c.Config.AllowPrivateEgress})
	titles := title.New(c.links, pages, c.Logger)
	titles.Deleted = integration.accounts.workspaces.Deleted
	tags := tag.New(c.links)
	tags.Follower = integration.webhooks
	jobs := slices.Concat([]queue.Job{
		c.enricher.Job(c.inbox),
		c.codes.PoolJob(),
		expiry,
		screening.New(c.links).ReputationJob(c.Config.RecheckInterval, c.loader.Load),
		screening.New(c.links).ListChangesJob(blocklist.Versions),
		tags.TagJob(integration.recheck),
		titles.Job(),
		c.erasureJob(abuse, integration),
		integration.webhooks.ClickJob(),
		c.conversions.RelayJob(integration.webhooks.ConsumeConversions),
	}, integration.imports.Jobs(), c.domains.Jobs(), c.ledger.Jobs(), abuse.checker.Jobs(), abuse.moderation.Jobs(scoreEvery))
	if c.purger == nil {
		return append(jobs, c.links.RelayJob(integration.webhooks.Consume))
	}
	return append(jobs, c.links.RelayJob(integration.webhooks.Consume, c.purger.Consume), c.purger.Job())
}

// loadLists makes a changed setting count at once: the job may have had its run for this period.
func (c *core) loadLists(ctx context.Context) {
	if err := c.loader.Load(ctx); err != nil && ctx.Err() == nil {
		c.Logger.Error("a list in HOPLINE_BLOCKLISTS was not loaded, so it blocks what it last listed", "error", err)
	}
}

// reindex tries until the links have all their words, which after an upgrade they may not.
func (c *core) reindex(ctx context.Context) {
	for err := c.links.Reindex(ctx); err != nil && mongodb.Pause(ctx, 5*time.Second) == nil; err = c.links.Reindex(ctx) {
		c.Logger.Warn("a search may miss older links until their words are indexed", "error", err)
	}
}

// newPurger returns nil if there is no CDN to tell.
func (c *core) newPurger() (*cdn.Purger, error) {
	cfg := c.Config
	if cfg.Purge.URL == "" {
		return nil, nil
	}
	purger, err := cdn.New(cdn.Options{
		DB: c.db, Request: cfg.Purge, MaxAge: cfg.CDNMaxAge, Logger: c.Logger, Now: c.Now,
		// A redirect would carry the CDN's key to another host.
		Client: egress.New(egress.Options{AllowPrivate: cfg.AllowPrivateEgress, NoRedirects: true}),
	})
	return purger, fault.Wrap(err, "HOPLINE_CDN_PURGE_URL")
}
