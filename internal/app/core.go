package app

import (
	"context"
	"fmt"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/share"
	"hopline/internal/click/stats"
	"hopline/internal/integration/cdn"
	"hopline/internal/integration/webhook"
	"hopline/internal/link"
	"hopline/internal/link/cache"
	"hopline/internal/link/domain"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/link/totals"
	"hopline/internal/link/unknown"
	"hopline/internal/link/visit"
	"hopline/internal/ops/doctor"
	"hopline/internal/platform/disk"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/visitor"
)

// core holds the parts that servers and workers have in common.
type core struct {
	Options
	*stores

	limiter *ratelimit.Limiter
	audit   *audit.Log
	disk    *disk.Guard
	// passwords is shared by users and links, so that its bound on memory holds for both together.
	passwords   *password.Hasher
	domains     *domain.Store
	codes       *shortcode.Generator
	lists       *blocklist.Lists
	loader      *blocklist.Loader
	links       *store.Store
	visits      *visit.Visits
	unknown     *unknown.Codes
	agents      *visitor.Agents
	geo         *visitor.Geo
	enricher    *click.Enricher
	inbox       *click.Inbox
	ledger      *ledger.Ledger
	analytics   *stats.Analytics
	clickIDs    *click.IDs
	conversions *conversion.Service
	// proxies knows whether any server has met a proxy that it does not trust.
	proxies *doctor.Proxies
	// purger is nil while there is no CDN.
	purger *cdn.Purger
	// lookup is nil in a worker.
	lookup *cache.Cache
}

// newCore returns once MongoDB is migrated. addr is where the public listener is, and sources are
// the lists that this process loads.
func newCore(ctx context.Context, opts Options, s *stores, geo *visitor.Geo, addr string, sources []string) (*core, error) {
	cfg := opts.Config
	c := &core{Options: opts, stores: s}
	c.limiter = ratelimit.New(s.db, s.cache, opts.Now, opts.Logger)
	c.audit = audit.New(s.db, opts.Logger, opts.Now)
	c.disk = disk.NewGuard(s.db, disk.Options{Reserve: cfg.DiskReserve, DataDir: cfg.DataDir, Now: opts.Now, Logger: opts.Logger})
	c.passwords = password.New(opts.PasswordCost)
	c.codes = shortcode.NewGenerator(s.db, s.cache, cfg.KeyPoolSize)
	c.lists = blocklist.New(s.db, opts.Logger, opts.Now)
	var err error
	if c.loader, err = blocklist.NewLoader(c.lists, sources, feedClient(cfg), ""); err != nil {
		return nil, fmt.Errorf("HOPLINE_BLOCKLISTS: %w", err)
	}
	base := cfg.PublicURL(addr).String()
	c.domains, err = domain.NewStore(s.db, c.audit, opts.Logger, opts.Now, domain.Options{
		BaseURL: base, Resolver: cfg.DNSResolver, Lists: c.lists, HTTPSOnly: cfg.HTTPSOnly,
	})
	if err != nil {
		return nil, fmt.Errorf("HOPLINE_BASE_URL: %w", err)
	}
	c.links, err = store.New(s.db, c.codes, c.lists, opts.Now, store.Options{
		BaseURL:    base,
		ListenAddr: addr,
		CodeStyle:  shortcode.Style(cfg.CodeStyle),
		Lifetime:   cfg.LinkLifetime,
		HTTPSOnly:  cfg.HTTPSOnly,
		Schemes:    cfg.Schemes,
		Limiter:    c.limiter,
		DiskRoom:   c.disk.Room,
		Audit:      c.audit,
		Domains:    c.domains,
		Passwords:  c.passwords,
		OnChange:   c.evict,
		OnMove:     c.showClicksOf,
		Timed:      opts.shortened,
		Listening:  webhook.NewListeners(s.db).Listening,

		TrashRetention: cfg.TrashRetention,
	})
	if err != nil {
		return nil, fmt.Errorf("HOPLINE_BASE_URL: %w", err)
	}
	c.visits = visit.New(c.links)
	c.unknown = unknown.New(unknown.Options{DB: s.db, Domains: c.domains, Targets: c.visits.Visited, Now: opts.Now})
	if c.purger, err = c.newPurger(); err != nil {
		return nil, err
	}
	c.proxies = doctor.NewProxies(s.db, opts.Now)
	c.geo = geo
	c.agents = visitor.NewAgents()
	c.enricher = click.NewEnricher(c.agents, geo)
	c.inbox = click.NewInbox(s.db, opts.Now)
	c.ledger = ledger.New(s.db, ledger.Options{
		Inbox: c.inbox, Links: totals.New(c.links), Retention: cfg.ClickRetention, Now: opts.Now, Logger: opts.Logger,
		OnErase: func(ctx context.Context, ids []link.ID) error { return share.EraseOf(ctx, s.db, ids) },
	})
	c.analytics = stats.New(c.ledger, totals.New(c.links), opts.Now)
	err = retryStartup(ctx, opts.Logger, func(ctx context.Context) (err error) {
		if err = migrate(ctx, s.db); err == nil {
			c.clickIDs, err = click.OpenIDs(ctx, s.db, c.enricher)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	c.conversions = conversion.NewService(s.db, c.links, c.clickIDs)
	_ = c.disk.Measure(ctx) // Its loop tries again, and logs a failure.
	return c, nil
}

// evict lets a server see its own writes at once. Other servers follow the changes in MongoDB.
func (c *core) evict(ctx context.Context, keys []link.ID) {
	if c.lookup != nil {
		c.lookup.Evict(ctx, keys)
	}
}

// showClicksOf gives the new workspace of moved links their own statistics at once. The job "click-moves" does the rest.
func (c *core) showClicksOf(ctx context.Context, ids []link.ID) {
	if err := c.ledger.Follow(ctx, ids); err != nil {
		c.Logger.WarnContext(ctx, "the statistics of moved links wait for a worker", "error", err)
	}
}
