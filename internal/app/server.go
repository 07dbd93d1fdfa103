package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"hopline/internal/app/config"
	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/link"
	"hopline/internal/link/cache"
	"hopline/internal/link/visit"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/telemetry"
	"hopline/internal/visitor"
	"hopline/internal/web/qr"
	"hopline/internal/web/redirect"
)

// lastClicksTimeout bounds storing what is left in the spool on a stop.
const lastClicksTimeout = 20 * time.Second

// Server is the process that redirects and serves the API.
type Server struct {
	opts        Options
	public, ops *listener
	// https is nil unless this server terminates TLS itself.
	https *https
	// logo is nil unless QR codes can have one.
	logo     *qr.Logo
	base     *url.URL
	trusted  visitor.Proxies
	metrics  *telemetry.Metrics
	traces   *telemetry.Traces
	traffic  traffic
	budget   *admission.Budget
	handlers atomic.Pointer[handlers]
	draining atomic.Bool
}

// NewServer binds the listeners, so that a port in use fails before anything is started or
// stored. The caller must then call [Server.Run], which frees them.
func NewServer(opts Options) (*Server, error) {
	metrics, err := telemetry.New()
	if err != nil {
		return nil, err
	}
	s := &Server{opts: opts, metrics: metrics}
	s.budget = admission.New(admission.Options{Memory: int(opts.Config.APIMemory), Wait: opts.AdmissionWait})
	metrics.Gauge("hopline_api_memory_bytes", "Memory that this server's API requests hold.", fromMemory(s.budget.Held))
	s.handlers.Store(starting)
	if s.logo, err = openLogo(opts.Config.QRLogo); err != nil {
		return nil, err
	}
	if err := s.bind(); err != nil {
		s.closePublic()
		return nil, err
	}
	s.base = opts.Config.PublicURL(s.public.addr())
	s.traces = startTraces(&s.opts, config.Server)
	s.trusted = visitor.NewProxies(opts.Config.TrustedProxies).Warning(s.opts.Logger, opts.Now)
	s.traffic = newTraffic(s.opts, metrics)
	s.opts.shortened = metrics.Timer("hopline_shorten_duration_seconds", "Time taken to create one link, by either API.")
	return s, nil
}

func (s *Server) bind() (err error) {
	cfg := s.opts.Config
	public := redirect.HSTS(cfg.HSTS, s)
	if cfg.HTTPSAddr != "" {
		if s.https, err = listenHTTPS(s.opts, public); err != nil {
			return err
		}
		public = http.HandlerFunc(s.servePlainHTTP)
	}
	if s.public, err = listen("HOPLINE_ADDR", cfg.Addr, public, s.opts.Logger); err != nil {
		return err
	}
	connections := admission.NewConnections(cfg.MaxConnections)
	for _, l := range s.publicListeners() {
		l.limit(connections)
	}
	ops := opsRoutes(s.ready, s.metrics)
	ops.HandleFunc("GET /-/tls/ask", func(w http.ResponseWriter, r *http.Request) { s.handlers.Load().tlsAsk(w, r) })
	s.ops, err = listen("HOPLINE_OPS_ADDR", cfg.OpsAddr, ops, s.opts.Logger)
	return err
}

// publicListeners returns the HTTP and HTTPS listeners that have been bound.
func (s *Server) publicListeners() (bound []*listener) {
	if s.public != nil {
		bound = append(bound, s.public)
	}
	if s.https != nil {
		bound = append(bound, s.https.listener)
	}
	return bound
}

func (s *Server) closePublic() {
	var closing sync.WaitGroup
	for _, l := range s.publicListeners() {
		closing.Go(l.close)
	}
	closing.Wait()
}

// Addr returns the address that the public listener is bound to.
func (s *Server) Addr() string { return s.public.addr() }

// HTTPSAddr returns the address that the HTTPS listener is bound to, or "" if there is none.
func (s *Server) HTTPSAddr() string {
	if s.https == nil {
		return ""
	}
	return s.https.addr()
}

// OpsAddr returns the address that the ops listener is bound to.
func (s *Server) OpsAddr() string { return s.ops.addr() }

// Run serves until ctx ends, and returns once everything has stopped. After an error, clicks may
// be left in the spool for the next start.
func (s *Server) Run(ctx context.Context) error {
	defer s.traces.Close()
	return run(ctx, s.open, append(s.publicListeners(), s.ops)...)
}

// open acquires what serving needs, and releases it in the reverse order.
func (s *Server) open(ctx context.Context) (err error) {
	geo, err := OpenGeo(s.opts)
	if err != nil {
		return err
	}
	defer geo.Close()

	cfg := s.opts.Config
	if s.https != nil {
		if err := s.https.readRoots(cfg.ACME.Roots); err != nil {
			return fmt.Errorf("HOPLINE_ACME_ROOTS: %w", err)
		}
	}
	clicks, err := spool.Open(filepath.Join(cfg.DataDir, "spool"), spool.Options{
		MaxBytes: cfg.SpoolSize, BatchBytes: click.BatchBytes, Now: s.opts.Now, Logger: s.opts.Logger,
	})
	if err != nil {
		return fmt.Errorf("HOPLINE_DATA_DIR: %w", err)
	}
	defer func() { err = errors.Join(err, clicks.Close()) }()

	urls, stopEmbedded, err := startEmbedded(ctx, s.opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopEmbedded()) }()

	stores, err := connect(ctx, s.opts, urls)
	if err != nil {
		return err
	}
	defer stores.close()
	stores.observe(s.opts, s.metrics)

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
	accounts, err := openAccountServices(ctx, c, s.base.String())
	if err != nil {
		return err
	}
	abuse, err := openAbuseServices(ctx, c, accounts, s.metrics)
	if err != nil {
		return err
	}
	c.lookup = cache.New(c.visits, c.cache, c.Config.CacheSize, c.Logger)
	recorder := click.NewRecorder(click.RecorderOptions{
		Spool: clicks, Queue: c.queue, Inbox: c.inbox, Enricher: c.enricher, Now: c.Now, Logger: c.Logger,
	})
	publishBackups(s.metrics, c)
	publishCore(s.metrics, c)
	publishVisits(s.metrics, c, recorder)
	integration := newIntegrationServices(c, accounts, s.metrics)
	ready, err := s.newHandlers(c, accounts, abuse, integration, recorder)
	if err != nil {
		return err
	}
	if s.https != nil {
		certificates, err := s.manageCertificates(c)
		if err != nil {
			return err
		}
		defer certificates.Close()
	}
	// Nothing that can fail may come between this and the banner, which is the only place that shows new credentials.
	admin, err := accounts.ensureAdmin(ctx, c)
	if err != nil {
		return err
	}

	recording, loops := newBackground(), newBackground()
	defer loops.stop()
	recording.run(recorder.Run)
	c.tuneLookup(loops)
	loops.run(func(ctx context.Context) { c.lookup.Run(ctx, &c.changes) })
	c.follow(loops, accounts)
	loops.run(accounts.users.DeliverMail)
	loops.run(func(ctx context.Context) { c.unknown.Run(ctx, c.Logger) })
	loops.run(func(ctx context.Context) { c.proxies.Record(ctx, s.trusted.Ignored(), c.Logger) })
	if c.Config.EmbeddedWorker {
		c.work(loops, abuse, integration)
	}
	s.handlers.Store(ready)
	s.printBanner(admin)

	<-ctx.Done()
	s.drain()
	// A subscription never ends by itself, so it would hold up the closing of the listeners.
	ready.subscriptions.Close()
	s.closePublic()
	recording.stop()
	last, cancel := context.WithTimeout(context.Background(), lastClicksTimeout)
	defer cancel()
	return recorder.Close(last)
}

// tuneLookup applies the settings for a large installation, before the cache is first used.
func (c *core) tuneLookup(in *background) {
	if c.Config.NearbyReads {
		c.lookup.ReadNearby(visit.NewNearby(c.db), c.Logger)
	}
	if limit := c.Config.WarmLinks; limit > 0 {
		busiest := func(ctx context.Context) ([]link.ID, error) { return c.links.Busiest(ctx, limit) }
		in.run(func(ctx context.Context) { c.lookup.KeepWarm(ctx, busiest, c.Now, c.Logger) })
	}
}

// drain turns readiness off and goes on serving, so that a load balancer has moved away before
// the listeners close.
func (s *Server) drain() {
	s.draining.Store(true)
	if delay := s.opts.Config.DrainDelay; delay > 0 {
		s.opts.Logger.Info("no longer ready; serving until the load balancer has noticed", "for", delay)
		time.Sleep(delay)
	}
}
