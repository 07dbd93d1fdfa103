package app

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"hopline/graph"
	"hopline/internal/account"
	"hopline/internal/analytics"
	"hopline/internal/click"
	"hopline/internal/lookup"
	"hopline/internal/redirect"
	"hopline/internal/spool"
	"hopline/internal/visitor"
)

// lastClicksTimeout bounds storing what is left in the spool on a stop.
const lastClicksTimeout = 20 * time.Second

// Server is the process that redirects and serves the API.
type Server struct {
	opts        Options
	public, ops *listener
	base        *url.URL
	edges       atomic.Pointer[edges]
}

// NewServer binds the listeners, so that a port in use fails before anything is started or
// stored. The caller must then call [Server.Run], which frees them.
func NewServer(opts Options) (*Server, error) {
	s := &Server{opts: opts}
	s.edges.Store(starting)
	var err error
	if s.public, err = listen("HOPLINE_ADDR", opts.Config.Addr, s, opts.Logger); err != nil {
		return nil, err
	}
	if s.ops, err = listen("HOPLINE_OPS_ADDR", opts.Config.OpsAddr, opsRoutes(s.ready), opts.Logger); err != nil {
		s.public.close()
		return nil, err
	}
	s.base = opts.Config.PublicURL(s.public.addr())
	return s, nil
}

// Addr returns the address that the public listener is bound to.
func (s *Server) Addr() string { return s.public.addr() }

// OpsAddr returns the address that the ops listener is bound to.
func (s *Server) OpsAddr() string { return s.ops.addr() }

// Run serves until ctx ends, and returns once everything has stopped. After an error, clicks may
// be left in the spool for the next start.
func (s *Server) Run(ctx context.Context) error {
	return run(ctx, s.open, s.public, s.ops)
}

// open acquires what serving needs, and releases it in the reverse order.
func (s *Server) open(ctx context.Context) (err error) {
	files, err := openFiles(s.opts)
	if err != nil {
		return err
	}
	defer files.geo.Close()

	cfg := s.opts.Config
	clicks, err := spool.Open(filepath.Join(cfg.DataDir, "spool"), spool.Options{
		MaxBytes: cfg.SpoolSize, BatchBytes: click.BatchBytes, Logger: s.opts.Logger,
	})
	if err != nil {
		return fmt.Errorf("HOPLINE_DATA_DIR: %w", err)
	}
	defer func() { err = errors.Join(err, clicks.Close()) }()

	urls, stopLocal, err := startLocal(ctx, s.opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopLocal()) }()

	stores, err := connect(ctx, s.opts, urls)
	if err != nil {
		return err
	}
	defer stores.close()

	c, err := newCore(ctx, s.opts, stores, files, s.Addr())
	if err != nil {
		return err
	}
	return s.serve(ctx, c, clicks)
}

func (s *Server) serve(ctx context.Context, c *core, clicks *spool.Spool) error {
	// Nothing that can fail may come between this and the banner, which alone shows a new key.
	accounts, newKey, err := openAccounts(ctx, c)
	if err != nil {
		return err
	}
	c.lookup = lookup.New(c.links, c.cache, c.Config.CacheSize, c.Logger)
	recorder := click.NewRecorder(click.RecorderOptions{
		Spool: clicks, Queue: c.queue, Inbox: c.inbox, Enricher: c.enricher, Now: c.Now, Logger: c.Logger,
	})

	recording, upkeep := newBackground(), newBackground()
	defer upkeep.stop()
	recording.run(recorder.Run)
	upkeep.run(c.lookup.Run)
	upkeep.run(c.reloadLists)
	upkeep.run(func(ctx context.Context) { accounts.Watch(ctx, c.Logger) })
	if c.Config.EmbeddedWorker {
		c.work(upkeep)
	}

	s.edges.Store(&edges{
		api: graph.New(accounts, c.links, analytics.New(c.ledger, c.links, c.Now), c.Now, c.Logger),
		visits: redirect.New(redirect.Options{
			BasePath: s.base.Path,
			Links:    c.lookup,
			Spend:    c.links.Spend,
			Record:   recorder.Record,
			Client:   visitor.NewProxies(c.Config.TrustedProxies).Client,
			IsBot:    func(userAgent string) bool { return c.agents.Parse(userAgent).Bot },
			Now:      c.Now,
			Log:      c.Logger,
		}),
	})
	s.greet(newKey)

	<-ctx.Done()
	s.public.close()
	recording.stop()
	last, cancel := context.WithTimeout(context.Background(), lastClicksTimeout)
	defer cancel()
	return recorder.Close(last)
}

// openAccounts also returns the admin key, if this start is the one that generated it.
func openAccounts(ctx context.Context, c *core) (accounts *account.Accounts, newKey string, err error) {
	key, taken := account.NewKey(), false
	err = persist(ctx, c.Logger, func(ctx context.Context) (err error) {
		// A Ctrl-C must not cut in between storing the key and hearing that it was stored.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
		defer cancel()
		if accounts, err = account.Open(ctx, c.db, c.Config.AdminAPIKey, c.Now); err == nil {
			taken, err = accounts.OfferAdminKey(ctx, key)
		}
		return err
	})
	if taken {
		newKey = key
	}
	return accounts, newKey, err
}
