package app

import (
	"context"
	"time"

	"hopline/internal/domain/autotls"
	"hopline/internal/patrol"
	"hopline/internal/reputation"
	"hopline/internal/telemetry"
)

// These gauges are read from MongoDB at each scrape, so every process gives the same figures.

func publishLists(metrics *telemetry.Metrics, lists *reputation.Lists, now func() time.Time) {
	// Two sources may have one name, and then share a series.
	gauge := func(name, help string, fold func(sofar float64, source reputation.Status) float64) {
		metrics.GaugeBy(name, help, "source", func(ctx context.Context) (map[string]float64, error) {
			sources, err := lists.Sources(ctx)
			series := map[string]float64{}
			for _, source := range sources {
				series[source.Name] = fold(series[source.Name], source)
			}
			return series, err
		})
	}
	gauge("hopline_list_entries", "Entries in a block list.", func(sum float64, s reputation.Status) float64 {
		return sum + float64(s.Entries)
	})
	gauge("hopline_list_age_seconds", "Time since a block list was last loaded.", func(oldest float64, s reputation.Status) float64 {
		if s.CheckedAt.IsZero() {
			return oldest
		}
		return max(oldest, now().Sub(s.CheckedAt).Seconds())
	})
	gauge("hopline_list_failing", "1 if a block list's latest load failed.", func(failing float64, s reputation.Status) float64 {
		return max(failing, oneIf(s.Error != ""))
	})
}

func publishGuards(metrics *telemetry.Metrics, g *guards) {
	gauge := func(name, help string, figure func(patrol.Budget) float64) {
		metrics.GaugeBy(name, help, "provider", func(ctx context.Context) (map[string]float64, error) {
			budgets, err := g.patrol.Figures(ctx)
			series := map[string]float64{}
			for _, budget := range budgets {
				series[budget.Provider] = figure(budget)
			}
			return series, err
		})
	}
	gauge("hopline_provider_requests_today", "Requests made of a provider's daily budget.", func(b patrol.Budget) float64 { return float64(b.Used) })
	gauge("hopline_provider_budget", "Requests a day that a provider may be sent.", func(b patrol.Budget) float64 { return float64(b.Limit) })
	gauge("hopline_provider_backlog_links", "New links that a provider has yet to check.", func(b patrol.Budget) float64 { return float64(b.Backlog) })
	gauge("hopline_provider_failing", "1 if the latest request to a provider failed.", func(b patrol.Budget) float64 { return oneIf(b.LastError != "") })

	metrics.Gauge("hopline_review_queue_links", "Links that wait for an admin's review.", func(ctx context.Context) (float64, error) {
		waiting, err := g.desk.Waiting(ctx)
		return float64(waiting), err
	})
}

func publishCertificates(metrics *telemetry.Metrics, certificates *autotls.Manager) {
	metrics.GaugeBy("hopline_certificate_expiry_timestamp_seconds", "When a host's certificate expires, in Unix time.", "host",
		func(ctx context.Context) (map[string]float64, error) {
			expiries, err := certificates.Expiries(ctx)
			series := map[string]float64{}
			for host, at := range expiries {
				series[host] = float64(at.Unix())
			}
			return series, err
		})
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
