package app

import (
	"context"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"hopline/graph/engine"
	"hopline/internal/app/config"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/redisdb"
	"hopline/internal/platform/telemetry"
)

// startTraces sets opts.tracer. The caller must close the result after everything that makes spans has stopped.
func startTraces(opts *Options, program config.Program) *telemetry.Traces {
	traces := telemetry.NewTraces(string(program), Version(), opts.Logger)
	opts.tracer = traces.Tracer
	return traces
}

func (opts Options) mongoOptions() []*options.ClientOptions {
	if !opts.tracer.On() {
		return nil
	}
	return []*options.ClientOptions{mongodb.Traced()}
}

// observe traces the calls to Redis and the tasks, and publishes whether each store answers.
// Call it before waiting for the stores, so that an alert can tell which one a process is waiting for.
func (s *stores) observe(opts Options, metrics *telemetry.Metrics) {
	redisdb.Trace(s.cache)
	s.queue.Trace(opts.tracer)
	metrics.GaugeBy("hopline_store_up", "1 if this process gets an answer from a store.", "store", func(ctx context.Context) (map[string]float64, error) {
		// The pings time out before the scrape does, so that a silent store shows as 0 and is not left out.
		ctx, cancel := context.WithTimeout(ctx, telemetry.GaugeTimeout-time.Second)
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
		operation: metrics.EnumCounter("hopline_graphql_operations_total", "Queries and mutations, by how they ended.", "outcome",
			engine.OutcomeOK, engine.OutcomeRefused, engine.OutcomeFailed),
	}
}
