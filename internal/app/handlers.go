package app

import (
	"fmt"
	"net/http"
	"os"

	"hopline/graph"
	"hopline/internal/abuse/captcha"
	"hopline/internal/click"
	"hopline/internal/click/live"
	"hopline/internal/link/bundle"
	"hopline/internal/link/domain"
	"hopline/internal/web/dashboard"
	"hopline/internal/web/middleware"
	"hopline/internal/web/qr"
	"hopline/internal/web/redirect"
	"hopline/internal/web/rest"
)

// edges holds the handlers that need MongoDB.
type edges struct {
	visits, graphql, rest http.Handler
	// dashboard needs it only because a custom domain cannot be told from the default one before.
	dashboard http.Handler
	// ask tells a proxy which hosts may have a certificate.
	ask http.HandlerFunc
	// site is [domain.Store.Site].
	site func(host string) *domain.Site
	// subscriptions is nil while starting.
	subscriptions *live.Hub
}

// starting stands in for them until it is migrated. A 404 then would be a lie that caches remember.
var starting = &edges{
	visits:    http.HandlerFunc(redirect.Unavailable),
	graphql:   http.HandlerFunc(graph.Unavailable),
	rest:      http.HandlerFunc(rest.Unavailable),
	dashboard: http.HandlerFunc(redirect.Unavailable),
	ask:       func(w http.ResponseWriter, _ *http.Request) { writeHealth(w, false) },
	site:      func(string) *domain.Site { return nil },
}

func (s *Server) newEdges(c *core, p *people, g *guards, x *exchange, recorder *click.Recorder) (*edges, error) {
	client := s.trusted.Client
	bundles := c.newBundles(p, s.base.String())
	// The two APIs share a guard, so a caller has one request rate across them.
	guard := middleware.New(middleware.Options{
		Authenticate:      p.workspaces.Authenticate,
		Client:            client,
		Limiter:           c.limiter,
		RequestsPerMinute: c.Config.RequestRate,
		Budget:            s.budget,
		Origins:           c.Config.CORSOrigins,
		Log:               c.Logger,
	})
	subscriptions := live.New(live.Options{Feed: c.analytics.Feed, Ledger: c.ledger})
	c.lookup.Notify(subscriptions)
	graphql, err := graph.New(graph.Options{
		BaseURL:    s.base.String(),
		Guard:      guard,
		Users:      p.users,
		Workspaces: p.workspaces,
		Audit:      c.audit,
		Captcha:    captcha.New(c.db, c.Now, captcha.Options{Effort: c.ChallengeEffort}),
		Links:      c.links,
		Analytics:  c.analytics,
		Bundles:    bundles,
		Domains:    c.domains,
		Moderation: g.moderation,
		Lists:      c.lists,
		Checker:    g.checker,
		Queues:     c.queue,
		Imports:    x.imports,
		Webhooks:   x.webhooks,
		Live:       subscriptions,
		Proxies:    c.proxies,
		Agents:     c.agents,
		Locate:     c.geo.Locate,
		QRLogo:     s.logo != nil,
		OnOutcome:  s.traffic.operation,
		Now:        c.Now,
	})
	if err != nil {
		return nil, err
	}
	pages, err := dashboard.New(s.base.Path)
	if err != nil {
		return nil, err
	}
	return &edges{
		dashboard:     pages,
		subscriptions: subscriptions,
		site:          c.domains.Site,
		ask:           c.domains.Ask,
		graphql:       graphql,
		rest: rest.New(rest.Options{
			BasePath: s.base.Path, Guard: guard, Links: c.links, Analytics: c.analytics, Imports: x.imports, Exports: x.exports, Now: c.Now,
		}),
		visits: redirect.New(redirect.Options{
			BasePath:     s.base.Path,
			Links:        c.lookup,
			Suspended:    p.workspaces.Suspended,
			Spend:        c.links.Spend,
			Record:       recorder.Record,
			Client:       client,
			Site:         c.domains.Site,
			ShortURL:     c.links.ShortURL,
			Agents:       c.agents,
			Locate:       c.geo.Locate,
			Passwords:    c.passwords,
			Limiter:      c.limiter,
			Wait:         c.AdmissionWait,
			Bundle:       bundles.Page,
			Logo:         s.logo,
			SharedMaxAge: c.Config.CDNMaxAge,
			NotFoundRate: c.Config.NotFoundRate,
			Contact:      c.Config.AbuseContact,
			Report:       g.moderation.Report,
			Metrics:      s.metrics,
			Now:          c.Now,
			Log:          c.Logger,
		}),
	}, nil
}

// openLogo returns nil if there is none.
func openLogo(path string) (logo *qr.Logo, err error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.ReadFile(path)
	if err == nil {
		logo, err = qr.NewLogo(file)
	}
	if err != nil {
		return nil, fmt.Errorf("HOPLINE_QR_LOGO: %w", err)
	}
	return logo, nil
}

func (c *core) newBundles(p *people, baseURL string) *bundle.Store {
	return bundle.New(bundle.Options{
		DB: c.db, Links: c.links, Suspended: p.workspaces.Suspended, BaseURL: baseURL, Now: c.Now,
	})
}
