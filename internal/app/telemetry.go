package app

import (
	"context"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"hopline/graph"
	"hopline/internal/cache"
	"hopline/internal/click"
	"hopline/internal/config"
	"hopline/internal/database"
	"hopline/internal/queue"
	"hopline/internal/shortcode"
	"hopline/internal/telemetry"
)

// startTraces gives opts its tracer. The caller closes the traces last, after whatever makes spans.
func startTraces(opts *Options, program config.Program) *telemetry.Traces {
	traces := telemetry.NewTraces(opts.Config.Collector, string(program), version(), opts.Logger)
	opts.tracer = traces.Tracer
	return traces
}

func (opts Options) mongoOptions() []*options.ClientOptions {
	if !opts.tracer.On() {
		return nil
	}
	return []*options.ClientOptions{database.Traced()}
}

// observe traces the calls to Redis and the tasks, and publishes whether each store answers.
// It comes before any wait for a store, so that an alert can tell which one a process waits for.
func (s *stores) observe(opts Options, metrics *telemetry.Metrics) {
	cache.Trace(s.cache)
	s.queue.Trace(opts.tracer)
	metrics.GaugeBy("hopline_store_up", "1 if this process gets an answer from a store.", "store", func(ctx context.Context) (map[string]float64, error) {
		// No answer must be a 0, not a gauge that came too late.
		ctx, cancel := context.WithTimeout(ctx, telemetry.GaugePatience-time.Second)
		defer cancel()
		var pinging sync.WaitGroup
		var redisUp bool
		pinging.Go(func() { redisUp = s.cache.Ping(ctx).Err() == nil })
		mongoUp := s.db.Client().Ping(ctx, readpref.Primary()) == nil
		pinging.Wait()
		return map[string]float64{"mongodb": oneIf(mongoUp), "redis": oneIf(redisUp)}, nil
	})
}

// traffic measures a server's requests.
type traffic struct {
	visits, graphql, rest, dashboard *telemetry.Route
	operation                        func(outcome string)
}

func newTraffic(opts Options, metrics *telemetry.Metrics) traffic {
	return traffic{
		visits:    metrics.Sampled("redirect", opts.tracer, opts.Config.TraceRedirects),
		graphql:   metrics.API("graphql", opts.tracer),
		rest:      metrics.API("rest", opts.tracer),
		dashboard: metrics.Sampled("dashboard", opts.tracer, 0),
		operation: metrics.Tally("hopline_graphql_operations_total", "Queries and mutations, by how they ended.", "outcome",
			graph.OutcomeOK, graph.OutcomeRefused, graph.OutcomeFailed),
	}
}

// publishCore publishes what servers and workers have in common.
func publishCore(metrics *telemetry.Metrics, c *core) {
	metrics.CounterOf("hopline_clicks_stored_total", "Clicks that this process put in MongoDB.", c.inbox.Stored)
	metrics.Gauge("hopline_analytics_lag_seconds", "Age of the oldest click in MongoDB that is not yet counted.", func(ctx context.Context) (float64, error) {
		lag, err := c.inbox.Lag(ctx)
		return lag.Seconds(), err
	})
	metrics.Gauge("hopline_key_pool_codes", "Codes in the key pool.", func(ctx context.Context) (float64, error) {
		held, err := c.cache.SCard(ctx, shortcode.PoolKey).Result()
		return float64(held), err
	})
	metrics.Gauge("hopline_key_pool_target_codes", "Codes in a full key pool, or 0 if it is off.", known(func() int { return c.Config.KeyPoolSize }))
	metrics.Gauge("hopline_code_counter_used_ratio", "Share of the COMPACT codes that is used.", func(ctx context.Context) (float64, error) {
		return shortcode.CompactUsed(ctx, c.db)
	})
	publishQueues(metrics, c.queue)
}

func publishVisits(metrics *telemetry.Metrics, c *core, recorder *click.Recorder) {
	metrics.CounterBy("hopline_lookups_total", "Lookups of a code, by the level that answered.", "level", c.lookup.Answers)
	metrics.CounterOf("hopline_clicks_recorded_total", "Clicks that reached this server's spool.", func() int64 {
		recorded, _ := recorder.Counts()
		return recorded
	})
	metrics.CounterOf("hopline_clicks_dropped_total", "Clicks that this server's spool had no room for, or could not write.", func() int64 {
		_, dropped := recorder.Counts()
		return dropped
	})
	metrics.Gauge("hopline_spool_bytes", "Size of this server's spool.", known(recorder.Spool.Size))
	metrics.Gauge("hopline_spool_limit_bytes", "Size at which the spool drops clicks.", known(func() int64 { return c.Config.SpoolSize }))
	metrics.Gauge("hopline_spool_oldest_seconds", "Age of the oldest batch in this server's spool.", known(func() float64 { return recorder.Lag().Seconds() }))
}

// publishQueues has no label "job", which is Prometheus's own.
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

// lastSuccess has a figure for a job that has never succeeded too, or no alert would find it stalled.
func lastSuccess(s queue.Status) (float64, bool) {
	at := s.LastSuccess
	if at.IsZero() {
		at = s.Since
	}
	return float64(at.Unix()), s.Every > 0 && !at.IsZero()
}

// known is a gauge that needs no store.
func known[N int | int64 | float64](read func() N) func(context.Context) (float64, error) {
	return func(context.Context) (float64, error) { return float64(read()), nil }
}
