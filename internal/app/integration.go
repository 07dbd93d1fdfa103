package app

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/integration/exporter"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/platform/telemetry"
)

// integrationServices holds the services for imports, exports and webhooks.
type integrationServices struct {
	imports  *importer.Service
	exports  *exporter.Service
	webhooks *webhook.Store
	// recheck tells a background job whether the caller who started it still has the rights for it.
	recheck  auth.Recheck
	accounts *accountServices
}

func newIntegrationServices(c *core, accounts *accountServices, metrics *telemetry.Metrics) *integrationServices {
	integration := &integrationServices{
		recheck:  accounts.workspaces.Recheck,
		accounts: accounts,
		imports: importer.New(c.db, importer.Options{
			Links: c.links, Ledger: c.ledger, Disk: c.disk, Recheck: accounts.workspaces.Recheck, Now: c.Now, Logger: c.Logger,
		}),
		exports: exporter.New(exporter.Options{
			Links: c.links, Bundles: c.newBundles(accounts), Analytics: c.analytics, Conversions: c.conversions, Recheck: accounts.workspaces.Recheck, Now: c.Now,
		}),
		webhooks: webhook.New(webhook.Options{
			DB: c.db, Links: c.links, Ledger: c.ledger, Analytics: c.analytics, Audit: c.audit, Suspended: accounts.halted,
			Recheck: accounts.workspaces.Recheck, Quota: accounts.workspaces.QuotaOf, Limiter: c.limiter,
			AllowPrivate: c.Config.AllowPrivateEgress, Now: c.Now, Logger: c.Logger,
		}),
	}
	metrics.Gauge("hopline_webhook_backlog_deliveries", "Webhook deliveries that wait to be sent, or sent again.", func(ctx context.Context) (float64, error) {
		waiting, err := integration.webhooks.Backlog(ctx)
		return float64(waiting), err
	})
	metrics.CounterBy("hopline_webhook_attempts_total", "Requests that this process made to webhook endpoints.", "outcome", func() map[string]int64 {
		accepted, refused := integration.webhooks.Attempts()
		return map[string]int64{"accepted": accepted, "refused": refused}
	})
	return integration
}
