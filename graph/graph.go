// Package graph serves the GraphQL API. It holds the resolvers, one file for each subject, and package engine runs them.
//
// A resolver only converts. The service that it calls validates and authorises.
package graph

import (
	"net/http"
	"net/netip"
	"time"

	"hopline/graph/engine"
	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/captcha"
	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/recheck"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/click/conversion"
	"hopline/internal/click/live"
	"hopline/internal/click/share"
	"hopline/internal/click/stats"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/link/bundle"
	"hopline/internal/link/domain"
	"hopline/internal/link/service"
	"hopline/internal/link/unknown"
	"hopline/internal/ops/doctor"
	"hopline/internal/ops/queues"
	"hopline/internal/platform/queue"
	"hopline/internal/visitor"
	"hopline/internal/web/middleware"
	"hopline/internal/web/signon"
)

// Options are what the API depends on. All but SignOn, QRLogo, Deadline, WriteTimeout and OnOutcome are required.
type Options struct {
	// BaseURL is where Hopline is served, which is the only origin that may use the session cookie.
	BaseURL     string
	Guard       *middleware.Guard
	Users       *user.Users
	Workspaces  *workspace.Service
	SignOn      *signon.Handler
	Audit       *audit.Log
	Captcha     *captcha.Captcha
	Links       *service.Service
	Bundles     *bundle.Store
	Domains     *domain.Store
	Unknown     *unknown.Codes
	Analytics   *stats.Analytics
	Conversions *conversion.Service
	Reports     *share.Service
	Moderation  *moderation.Service
	Lists       *blocklist.Lists
	Checker     *recheck.Checker
	Queues      *queue.Queue
	Imports     *importer.Service
	Webhooks    *webhook.Store
	Live        *live.Hub
	Proxies     *doctor.Proxies
	Agents      *visitor.Agents
	Locate      func(netip.Addr) visitor.Place
	Now         func() time.Time
	// QRLogo says whether QR codes can have the installation's logo.
	QRLogo bool
	// These are as in [engine.Options].
	Deadline, WriteTimeout time.Duration
	OnOutcome              func(outcome string)
}

// New returns the API's handler, behind the guard.
func New(opts Options) (http.Handler, error) {
	cookies, err := newSessionCookies(opts.BaseURL)
	if err != nil {
		return nil, err
	}
	resolvers := &resolver{
		opts:    opts,
		cookies: cookies,
		lists:   blocklist.NewAdmin(opts.Lists, opts.Audit),
		queues:  queues.NewAdmin(opts.Queues, opts.Audit),
	}
	return engine.New(resolvers, engine.Options{
		Origin: cookies.origin, Guard: opts.Guard, Live: opts.Live, ChargeEdit: opts.Links.ChargeEdit, Now: opts.Now,
		Deadline: opts.Deadline, WriteTimeout: opts.WriteTimeout, OnOutcome: opts.OnOutcome,
	}), nil
}
