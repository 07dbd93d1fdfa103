package app

import (
	"context"
	"fmt"

	"hopline/internal/click"
	"hopline/internal/database"
	"hopline/internal/ledger"
	"hopline/internal/link"
	"hopline/internal/lookup"
	"hopline/internal/queue"
	"hopline/internal/ratelimit"
	"hopline/internal/reputation"
	"hopline/internal/shortcode"
	"hopline/internal/visitor"
)

// files holds what the settings name on disk. They are read first, so that a bad one stops the
// start before any database has been started or waited for.
type files struct {
	lists *reputation.Lists
	geo   *visitor.Geo
}

func openFiles(opts Options) (files, error) {
	lists, err := reputation.NewLists(opts.Config.Blocklists, opts.Logger)
	if err != nil {
		return files{}, fmt.Errorf("HOPLINE_BLOCKLISTS: %w", err)
	}
	geo, err := visitor.OpenGeo(opts.Config.GeoIPDB)
	if err != nil {
		return files{}, fmt.Errorf("HOPLINE_GEOIP_DB: %w", err)
	}
	return files{lists, geo}, nil
}

// core holds the parts that servers and workers have in common.
type core struct {
	Options
	*stores
	files

	limiter  *ratelimit.Limiter
	codes    *shortcode.Generator
	links    *link.Store
	agents   *visitor.Agents
	enricher *click.Enricher
	inbox    *click.Inbox
	ledger   *ledger.Ledger
	// lookup is nil in a worker.
	lookup *lookup.Cache
}

// newCore returns once MongoDB is migrated. addr is where the public listener is.
func newCore(ctx context.Context, opts Options, s *stores, f files, addr string) (*core, error) {
	cfg := opts.Config
	c := &core{Options: opts, stores: s, files: f}
	c.limiter = ratelimit.New(s.db, s.cache, opts.Now, opts.Logger)
	c.codes = shortcode.NewGenerator(s.db, s.cache, cfg.KeyPoolSize)
	var err error
	c.links, err = link.NewStore(s.db, c.codes, f.lists, opts.Now, link.Options{
		BaseURL:    cfg.PublicURL(addr).String(),
		ListenAddr: addr,
		CodeStyle:  shortcode.Style(cfg.CodeStyle),
		Lifetime:   cfg.LinkLifetime,
		Limiter:    c.limiter,
		OnChange:   c.evict,
	})
	if err != nil {
		return nil, fmt.Errorf("HOPLINE_BASE_URL: %w", err)
	}
	c.agents = visitor.NewAgents()
	c.enricher = click.NewEnricher(c.agents, f.geo)
	c.inbox = click.NewInbox(s.db, opts.Now)
	c.ledger = ledger.New(s.db, ledger.Options{
		Inbox: c.inbox, Links: c.links, Retention: cfg.ClickRetention, Now: opts.Now, Logger: opts.Logger,
	})
	return c, persist(ctx, opts.Logger, func(ctx context.Context) error { return migrate(ctx, s.db) })
}

// evict lets a server see its own writes at once. Other servers follow the changes in MongoDB.
func (c *core) evict(ctx context.Context, keys []link.ID) {
	if c.lookup != nil {
		c.lookup.Evict(ctx, keys)
	}
}

// work starts everything that a worker does, whether it runs apart or in a server.
func (c *core) work(in *background) {
	expiry := c.links.ExpiryJob(c.Config.ExpiryGrace)
	expiry.Every = c.Config.ExpirySweepInterval
	jobs := append([]queue.Job{
		c.enricher.Job(c.inbox),
		c.codes.PoolJob(),
		expiry,
		c.links.ReputationJob(c.Config.RecheckInterval),
	}, c.ledger.Jobs()...)

	in.run(c.ledger.Run)
	in.run(func(ctx context.Context) {
		if err := c.queue.Work(ctx, c.Logger, jobs...); err != nil {
			c.Logger.Error("the background jobs did not start", "error", err)
		}
	})
}

// reloadLists is for servers: the reputation job reloads only the lists of the process that runs it.
func (c *core) reloadLists(ctx context.Context) {
	for database.Pause(ctx, c.Config.RecheckInterval) == nil {
		if _, err := c.lists.Reload(); err != nil {
			c.Logger.Error("a file in HOPLINE_BLOCKLISTS cannot be read, so it blocks what it last listed", "error", err)
		}
	}
}
