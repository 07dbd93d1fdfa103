package app

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/integration/exporter"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/platform/telemetry"
)

// exchange holds the parts that take links from other systems, and tell them what happens.
type exchange struct {
	imports  *importer.Service
	exports  *exporter.Service
	webhooks *webhook.Store
	// recheck tells a job whether the starter of its work still has their rights.
	recheck auth.Recheck
}

func newExchange(c *core, p *people, metrics *telemetry.Metrics) *exchange {
	x := &exchange{
		recheck: p.workspaces.Recheck,
		imports: importer.New(c.db, importer.Options{
			Links: c.links, Disk: c.disk, Recheck: p.workspaces.Recheck, Now: c.Now, Logger: c.Logger,
		}),
		exports: exporter.New(exporter.Options{Links: c.links, Analytics: c.analytics, Recheck: p.workspaces.Recheck, Now: c.Now}),
		webhooks: webhook.New(webhook.Options{
			DB: c.db, Links: c.links, Ledger: c.ledger, Analytics: c.analytics, Audit: c.audit, Suspended: p.workspaces.Suspended,
			Recheck: p.workspaces.Recheck, Quota: p.workspaces.QuotaOf, Limiter: c.limiter,
			AllowPrivate: c.Config.AllowPrivateEgress, Now: c.Now, Logger: c.Logger,
		}),
	}
	metrics.Gauge("hopline_webhook_backlog_deliveries", "Webhook deliveries that wait to be sent, or sent again.", func(ctx context.Context) (float64, error) {
		waiting, err := x.webhooks.Backlog(ctx)
		return float64(waiting), err
	})
	metrics.CounterBy("hopline_webhook_attempts_total", "Requests that this process made to webhook endpoints.", "outcome", func() map[string]int64 {
		accepted, refused := x.webhooks.Attempts()
		return map[string]int64{"accepted": accepted, "refused": refused}
	})
	return x
}
