package app

import (
	"net/http"

	"hopline/graph"
	"hopline/internal/analytics"
	"hopline/internal/captcha"
	"hopline/internal/click"
	"hopline/internal/gate"
	"hopline/internal/redirect"
	"hopline/internal/rest"
	"hopline/internal/visitor"
)

// edges holds the handlers that need MongoDB.
type edges struct{ visits, graphql, rest http.Handler }

// starting stands in for them until it is migrated. A 404 then would be a lie that caches remember.
var starting = &edges{
	visits:  http.HandlerFunc(redirect.Unavailable),
	graphql: http.HandlerFunc(graph.Unavailable),
	rest:    http.HandlerFunc(rest.Unavailable),
}

func (s *Server) newEdges(c *core, p *people, g *guards, recorder *click.Recorder) (*edges, error) {
	client := visitor.NewProxies(c.Config.TrustedProxies).Warning(c.Logger, c.Now).Client
	stats := analytics.New(c.ledger, c.links, c.Now)
	// The two APIs share a gate, so a caller has one request rate across them.
	entrance := gate.New(gate.Options{
		Authenticate:      p.accounts.Authenticate,
		Client:            client,
		Limiter:           c.limiter,
		RequestsPerMinute: c.Config.RequestRate,
		Origins:           c.Config.CORSOrigins,
		Log:               c.Logger,
	})
	graphql, err := graph.New(graph.Options{
		BaseURL:    s.base.String(),
		Gate:       entrance,
		Users:      p.users,
		Accounts:   p.accounts,
		Audit:      p.audit,
		Captcha:    captcha.New(c.db, c.Now, captcha.Options{Effort: c.ChallengeEffort}),
		Links:      c.links,
		Analytics:  stats,
		Moderation: g.desk,
		Lists:      c.lists,
		Patrol:     g.patrol,
		Now:        c.Now,
	})
	if err != nil {
		return nil, err
	}
	return &edges{
		graphql: graphql,
		rest:    rest.New(rest.Options{BasePath: s.base.Path, Gate: entrance, Links: c.links, Analytics: stats, Now: c.Now}),
		visits: redirect.New(redirect.Options{
			BasePath:     s.base.Path,
			Links:        c.lookup,
			Suspended:    p.accounts.Suspended,
			Spend:        c.links.Spend,
			Record:       recorder.Record,
			Client:       client,
			IsBot:        func(userAgent string) bool { return c.agents.Parse(userAgent).Bot },
			NotFoundRate: c.Config.NotFoundRate,
			Contact:      c.Config.AbuseContact,
			Report: g.desk.Report,
			Metrics:      s.metrics,
			Now:          c.Now,
			Log:          c.Logger,
		}),
	}, nil
}
