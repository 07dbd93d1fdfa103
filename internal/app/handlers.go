package app

import (
	"context"
	"net/http"
	"os"
	"time"

	"hopline/graph"
	"hopline/graph/engine"
	"hopline/internal/abuse/captcha"
	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/live"
	"hopline/internal/click/share"
	"hopline/internal/link/bundle"
	"hopline/internal/link/domain"
	"hopline/internal/link/service"
	"hopline/internal/platform/fault"
	"hopline/internal/web/dashboard"
	"hopline/internal/web/mcp"
	"hopline/internal/web/middleware"
	"hopline/internal/web/qr"
	"hopline/internal/web/redirect"
	"hopline/internal/web/rest"
	"hopline/internal/web/shlink"
	"hopline/internal/web/signon"
	"hopline/internal/web/yourls"
)

// handlers holds the HTTP handlers that need MongoDB.
type handlers struct {
	visits, graphql, rest, shlink, yourls, mcp, signOn http.Handler
	// dashboard is here because telling a custom domain from the default one needs MongoDB.
	dashboard http.Handler
	// tlsAsk tells a proxy which hosts may have a certificate.
	tlsAsk http.HandlerFunc
	// site is [domain.Store.Site].
	site func(host string) *domain.Site
	// subscriptions is nil while starting.
	subscriptions *live.Hub
}

// starting is used until MongoDB is migrated. It answers 503, because caches would keep a wrong 404.
var starting = &handlers{
	visits:    http.HandlerFunc(redirect.Unavailable),
	graphql:   http.HandlerFunc(engine.Unavailable),
	rest:      http.HandlerFunc(rest.Unavailable),
	shlink:    http.HandlerFunc(rest.Unavailable),
	yourls:    http.HandlerFunc(redirect.Unavailable),
	mcp:       http.HandlerFunc(rest.Unavailable),
	signOn:    http.HandlerFunc(redirect.Unavailable),
	dashboard: http.HandlerFunc(redirect.Unavailable),
	tlsAsk:    func(w http.ResponseWriter, _ *http.Request) { writeHealth(w, false) },
	site:      func(string) *domain.Site { return nil },
}

func (s *Server) newHandlers(c *core, accounts *accountServices, abuse *abuseServices, integration *integrationServices, recorder *click.Recorder) (*handlers, error) {
	client, links := s.trusted.Client, service.New(c.links)
	bundles, reports := c.newBundles(accounts), c.newReports(accounts)
	// With one guard, a caller has one request rate across the APIs.
	guard := middleware.New(middleware.Options{
		Authenticate:      accounts.workspaces.Authenticate,
		Client:            client,
		Limiter:           c.limiter,
		RequestsPerMinute: c.Config.RequestRate,
		Budget:            s.budget,
		Origins:           c.Config.CORSOrigins,
		Log:               c.Logger,
	})
	subscriptions := live.New(live.Options{Feed: c.analytics.Feed, Ledger: c.ledger})
	c.lookup.Notify(subscriptions)
	signOn := &signon.Handler{Base: s.base, Client: accounts.signOn, Workspaces: accounts.workspaces, Now: c.Now}
	graphql, err := graph.New(graph.Options{
		BaseURL:     s.base.String(),
		Guard:       guard,
		Users:       accounts.users,
		Workspaces:  accounts.workspaces,
		SignOn:      signOn,
		Audit:       c.audit,
		Captcha:     captcha.New(c.db, c.Now, c.ChallengeEffort),
		Links:       links,
		Analytics:   c.analytics,
		Conversions: c.conversions,
		Reports:     reports,
		Bundles:     bundles,
		Domains:     c.domains,
		Unknown:     c.unknown,
		Moderation:  abuse.moderation,
		Lists:       c.lists,
		Checker:     abuse.checker,
		Queues:      c.queue,
		Imports:     integration.imports,
		Webhooks:    integration.webhooks,
		Live:        subscriptions,
		Proxies:     c.proxies,
		Agents:      c.agents,
		Locate:      c.geo.Locate,
		QRLogo:      s.logo != nil,
		OnOutcome:   s.traffic.operation,
		Now:         c.Now,
	})
	if err != nil {
		return nil, err
	}
	pages, err := dashboard.New(s.base.Path)
	if err != nil {
		return nil, err
	}
	links.OnRetag, links.Follower = reports.Retag, integration.webhooks
	return &handlers{
		dashboard:     pages,
		subscriptions: subscriptions,
		site:          c.domains.Site,
		tlsAsk:        c.domains.Ask,
		graphql:       graphql,
		signOn:        signOn.Guarded(guard),
		shlink:        shlink.New(shlink.Options{Base: s.base, Guard: guard, Links: links, Analytics: c.analytics, Domains: c.domains}),
		yourls:        yourls.New(yourls.Options{Guard: guard, Links: links, Analytics: c.analytics}),
		mcp:           mcp.New(mcp.Options{Guard: guard, Links: links, Analytics: c.analytics, Version: Version(), Now: c.Now}),
		rest: rest.New(rest.Options{
			BasePath: s.base.Path, Guard: guard, Links: links, Analytics: c.analytics, Conversions: c.conversions,
			Imports: integration.imports, Exports: integration.exports, Webhooks: integration.webhooks, Now: c.Now,
			Founded: func(ctx context.Context, caller auth.Caller) (time.Time, error) {
				current, err := accounts.workspaces.Current(ctx, caller)
				return current.CreatedAt, err
			},
		}),
		visits: redirect.New(redirect.Options{
			BasePath:     s.base.Path,
			Links:        c.lookup,
			Lists:        c.lists,
			Suspended:    accounts.workspaces.Suspended,
			Deleted:      accounts.workspaces.Deleted,
			Spend:        c.visits.Spend,
			Record:       recorder.Record,
			Missed:       c.unknown.Note,
			ClickIDs:     c.clickIDs,
			Client:       client,
			Site:         c.domains.Site,
			ShortURL:     c.links.Home.ShortURL,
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
			Report:       abuse.moderation.Report,
			Metrics:      s.metrics,
			Now:          c.Now,
			Log:          c.Logger,
		}),
	}, nil
}

// openLogo reads the logo for QR codes. It returns nil if path is empty.
func openLogo(path string) (logo *qr.Logo, err error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.ReadFile(path)
	if err == nil {
		logo, err = qr.NewLogo(file)
	}
	return logo, fault.Wrap(err, "HOPLINE_QR_LOGO")
}

func (c *core) newBundles(accounts *accountServices) *bundle.Store {
	return bundle.New(bundle.Options{
		DB: c.db, Links: c.links, Suspended: accounts.halted, BaseURL: c.links.Home.Root, Now: c.Now,
	})
}

func (c *core) newReports(accounts *accountServices) *share.Service {
	return share.New(share.Options{
		DB: c.db, Links: c.links, Bundles: c.newBundles(accounts), Analytics: c.analytics, Passwords: c.passwords, Limiter: c.limiter, Audit: c.audit,
		Recheck: accounts.workspaces.Recheck, PageURL: c.links.Home.Root + "/app/report",
		Founded: func(ctx context.Context, id auth.WorkspaceID) (time.Time, error) {
			found, err := accounts.workspaces.Describe(ctx, id)
			if err != nil {
				return time.Time{}, err
			}
			return c.analytics.Since(ctx, id, found[id].CreatedAt)
		},
	})
}
