package app

import (
	"context"
	"errors"
	"time"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/recheck"
	"hopline/internal/click"
	"hopline/internal/link/domain/autotls"
	"hopline/internal/link/shortcode"
	"hopline/internal/ops/backup"
	"hopline/internal/platform/disk"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/telemetry"
)

// A gauge that comes from MongoDB or Redis is read at each scrape, so every process reports the same value.

func publishLists(metrics *telemetry.Metrics, lists *blocklist.Lists, now func() time.Time) {
	// Two sources may have one name, and then share a series.
	gauge := func(name, help string, fold func(total float64, source blocklist.Status) float64) {
		metrics.GaugeBy(name, help, "source", func(ctx context.Context) (map[string]float64, error) {
			sources, err := lists.Sources(ctx)
			series := map[string]float64{}
			for _, source := range sources {
				series[source.Name] = fold(series[source.Name], source)
			}
			return series, err
		})
	}
	gauge("hopline_list_entries", "Entries in a block list.", func(sum float64, s blocklist.Status) float64 {
		return sum + float64(s.Entries)
	})
	gauge("hopline_list_skipped_lines", "Lines of a block list that were left out.", func(sum float64, s blocklist.Status) float64 {
		return sum + float64(s.Skipped.Count)
	})
	gauge("hopline_list_age_seconds", "Time since a block list was last loaded.", func(oldest float64, s blocklist.Status) float64 {
		if s.CheckedAt.IsZero() {
			return oldest
		}
		return max(oldest, now().Sub(s.CheckedAt).Seconds())
	})
	gauge("hopline_list_failing", "1 if a block list's latest load failed.", func(failing float64, s blocklist.Status) float64 {
		return max(failing, oneIf(s.Error != ""))
	})
}

func publishAbuse(metrics *telemetry.Metrics, abuse *abuseServices) {
	gauge := func(name, help string, value func(recheck.Budget) float64) {
		metrics.GaugeBy(name, help, "provider", func(ctx context.Context) (map[string]float64, error) {
			budgets, err := abuse.checker.ProviderStats(ctx)
			series := map[string]float64{}
			for _, budget := range budgets {
				series[budget.Provider] = value(budget)
			}
			return series, err
		})
	}
	gauge("hopline_provider_requests_today", "Requests made of a provider's daily budget.", func(b recheck.Budget) float64 { return float64(b.Used) })
	gauge("hopline_provider_budget", "Requests a day that a provider may be sent.", func(b recheck.Budget) float64 { return float64(b.Limit) })
	gauge("hopline_provider_backlog_links", "New links that a provider has yet to check.", func(b recheck.Budget) float64 { return float64(b.Backlog) })
	gauge("hopline_provider_failing", "1 if the latest request to a provider failed.", func(b recheck.Budget) float64 { return oneIf(b.LastError != "") })

	metrics.Gauge("hopline_review_queue_links", "Links that wait for an admin's review.", func(ctx context.Context) (float64, error) {
		waiting, err := abuse.moderation.Waiting(ctx)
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

func publishBackups(metrics *telemetry.Metrics, c *core) {
	metrics.Gauge("hopline_backup_last_success_timestamp_seconds", "When the newest backup was taken, in Unix time.", func(ctx context.Context) (float64, error) {
		last, err := backup.Last(ctx, c.db)
		if err == nil && last.IsZero() {
			err = errors.New("there has been no backup")
		}
		return float64(last.Unix()), err
	})
	if c.Config.BackupDir != "" {
		metrics.Gauge("hopline_backup_interval_seconds", "Time between scheduled backups.", func(context.Context) (float64, error) {
			return c.Config.BackupInterval.Seconds(), nil
		})
	}
}

// publishCore publishes what servers and workers have in common.
func publishCore(metrics *telemetry.Metrics, c *core) {
	metrics.CounterOf("hopline_clicks_stored_total", "Clicks that this process put in MongoDB.", c.inbox.Stored)
	c.ledger.Timed = metrics.Timer("hopline_fold_duration_seconds", "Time taken by one task of the fold in this process.")
	metrics.Gauge("hopline_click_streams_unmerged", "Links and workspaces whose clicks may wait to be merged into blocks.", func(ctx context.Context) (float64, error) {
		streams, err := c.ledger.Unmerged(ctx)
		return float64(streams), err
	})
	metrics.Gauge("hopline_analytics_lag_seconds", "Age of the oldest click in MongoDB that is not yet counted.", func(ctx context.Context) (float64, error) {
		lag, err := c.inbox.Lag(ctx)
		return lag.Seconds(), err
	})
	metrics.Gauge("hopline_key_pool_codes", "Codes in the key pool.", func(ctx context.Context) (float64, error) {
		held, err := c.cache.SCard(ctx, shortcode.PoolKey).Result()
		return float64(held), err
	})
	metrics.Gauge("hopline_key_pool_target_codes", "Codes in a full key pool, or 0 if it is off.", func(ctx context.Context) (float64, error) {
		target, err := c.codes.PoolTarget(ctx)
		return float64(target), err
	})
	metrics.Gauge("hopline_code_counter_used_ratio", "Share of the COMPACT codes that is used.", func(ctx context.Context) (float64, error) {
		return shortcode.CompactUsed(ctx, c.db)
	})
	publishQueues(metrics, c.queue)
	publishDisks(metrics, c.disk)
}

func publishDisks(metrics *telemetry.Metrics, guard *disk.Guard) {
	type column = telemetry.Column[disk.Space]
	telemetry.Table(metrics, "disk",
		func(context.Context) (map[string]disk.Space, error) {
			data, _ := guard.Data() // A worker may have no data folder.
			return map[string]disk.Space{"mongodb": guard.Mongo(), "data": data}, nil
		},
		column{Name: "hopline_disk_free_bytes", Help: "Room on a disk, with what MongoDB can use again.",
			Value: func(s disk.Space) (float64, bool) { return float64(s.Room()), s.Total > 0 }},
		column{Name: "hopline_disk_reserve_bytes", Help: "Room below which a disk counts as low.",
			Value: func(s disk.Space) (float64, bool) { return float64(s.Reserve), s.Total > 0 }},
	)
}

func publishVisits(metrics *telemetry.Metrics, c *core, recorder *click.Recorder) {
	metrics.CounterBy("hopline_lookups_total", "Lookups of a code, by the level that answered.", "level", c.lookup.Answers)
	metrics.CounterOf("hopline_clicks_recorded_total", "Clicks that this server kept for MongoDB, in its spool or in memory.", func() int64 {
		recorded, _ := recorder.Counts()
		return recorded
	})
	metrics.CounterOf("hopline_clicks_dropped_total", "Clicks for which this server had room neither in its spool nor in memory.", func() int64 {
		_, dropped := recorder.Counts()
		return dropped
	})
	metrics.Gauge("hopline_spool_bytes", "Size of this server's spool.", fromMemory(recorder.Spool.Size))
	metrics.Gauge("hopline_spool_limit_bytes", "Size at which the spool takes no more clicks.", fromMemory(func() int64 { return c.Config.SpoolSize }))
	metrics.Gauge("hopline_spool_oldest_seconds", "Age of the oldest batch in this server's spool.", fromMemory(func() float64 { return recorder.Lag().Seconds() }))
}

// publishQueues labels its series by queue, because Prometheus reserves the label "job".
func publishQueues(metrics *telemetry.Metrics, queues *queue.Queue) {
	type column = telemetry.Column[queue.Status]
	telemetry.Table(metrics, "queue",
		func(ctx context.Context) (map[string]queue.Status, error) {
			all, err := queues.Statuses(ctx)
			rows := map[string]queue.Status{}
			for _, s := range all {
				rows[s.Name] = s
			}
			return rows, err
		},
		column{Name: "hopline_queue_depth_tasks", Help: "Tasks that wait in a queue.",
			Value: func(s queue.Status) (float64, bool) { return float64(s.Waiting), true }},
		column{Name: "hopline_queue_oldest_task_seconds", Help: "How long a queue's oldest task has waited.",
			Value: func(s queue.Status) (float64, bool) { return s.Latency.Seconds(), true }},
		column{Name: "hopline_queue_paused", Help: "1 if an admin has paused a queue.",
			Value: func(s queue.Status) (float64, bool) { return oneIf(s.Paused), true }},
		column{Name: "hopline_queue_failed_tasks", Help: "Failed tasks that a queue keeps.",
			Value: func(s queue.Status) (float64, bool) { return float64(s.Failures), true }},
		column{Name: "hopline_job_period_seconds", Help: "How often a periodic job should run.",
			Value: func(s queue.Status) (float64, bool) { return s.Every.Seconds(), s.Every > 0 }},
		column{Name: "hopline_job_last_success_timestamp_seconds", Help: "When a periodic job last succeeded, or else was first offered, in Unix time.",
			Value: lastSuccess},
	)
}

// lastSuccess falls back on when the job was first scheduled, so that an alert also finds a job that has never succeeded.
func lastSuccess(s queue.Status) (float64, bool) {
	at := s.LastSuccess
	if at.IsZero() {
		at = s.Since
	}
	return float64(at.Unix()), s.Every > 0 && !at.IsZero()
}

// fromMemory makes a gauge of a value that needs no call to MongoDB or Redis.
func fromMemory[N int | int64 | float64](read func() N) func(context.Context) (float64, error) {
	return func(context.Context) (float64, error) { return float64(read()), nil }
}
