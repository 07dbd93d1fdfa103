package app

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"hopline/internal/click"
	"hopline/internal/lookup"
	"hopline/internal/redirect"
	"hopline/internal/spool"
	"hopline/internal/telemetry"
)

// lastClicksTimeout bounds storing what is left in the spool on a stop.
const lastClicksTimeout = 20 * time.Second

// Server is the process that redirects and serves the API.
type Server struct {
	opts        Options
	public, ops *listener
	base        *url.URL
	metrics     *telemetry.Metrics
	edges       atomic.Pointer[edges]
}

// NewServer binds the listeners, so that a port in use fails before anything is started or
// stored. The caller must then call [Server.Run], which frees them.
func NewServer(opts Options) (*Server, error) {
	metrics, err := telemetry.New()
	if err != nil {
		return nil, err
	}
	s := &Server{opts: opts, metrics: metrics}
	s.edges.Store(starting)
	if s.public, err = listen("HOPLINE_ADDR", opts.Config.Addr, redirect.HSTS(opts.Config.HSTS, s), opts.Logger); err != nil {
		return nil, err
	}
	if s.ops, err = listen("HOPLINE_OPS_ADDR", opts.Config.OpsAddr, opsRoutes(s.ready, metrics), opts.Logger); err != nil {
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
	geo, err := openGeo(s.opts)
	if err != nil {
		return err
	}
	defer geo.Close()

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

	var sources []string
	if cfg.EmbeddedWorker {
		sources = cfg.Blocklists
	} else if len(cfg.Blocklists) > 0 {
		s.opts.Logger.Info("this server runs no jobs, so HOPLINE_BLOCKLISTS counts only where it is given to hopline-worker")
	}
	c, err := newCore(ctx, s.opts, stores, geo, s.Addr(), sources)
	if err != nil {
		return err
	}
	return s.serve(ctx, c, clicks)
}

func (s *Server) serve(ctx context.Context, c *core, clicks *spool.Spool) error {
	p, err := openPeople(ctx, c, s.base.String())
	if err != nil {
		return err
	}
	g, err := openGuards(ctx, c, p, s.metrics)
	if err != nil {
		return err
	}
	c.lookup = lookup.New(c.links, c.cache, c.Config.CacheSize, c.Logger)
	recorder := click.NewRecorder(click.RecorderOptions{
		Spool: clicks, Queue: c.queue, Inbox: c.inbox, Enricher: c.enricher, Now: c.Now, Logger: c.Logger,
	})
	handlers, err := s.newEdges(c, p, g, recorder)
	if err != nil {
		return err
	}
	// Nothing that can fail may come between this and the banner, which alone shows new credentials.
	admin, err := p.offerAdmin(ctx, c)
	if err != nil {
		return err
	}

	recording, upkeep := newBackground(), newBackground()
	defer upkeep.stop()
	recording.run(recorder.Run)
	upkeep.run(c.lookup.Run)
	upkeep.run(c.lists.Run)
	upkeep.run(p.accounts.Watch)
	upkeep.run(p.users.DeliverResets)
	if c.Config.EmbeddedWorker {
		c.work(upkeep, g)
	}
	s.edges.Store(handlers)
	s.greet(admin)

	<-ctx.Done()
	s.public.close()
	recording.stop()
	last, cancel := context.WithTimeout(context.Background(), lastClicksTimeout)
	defer cancel()
	return recorder.Close(last)
}
