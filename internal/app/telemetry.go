package app

import (
	"context"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"hopline/graph"
	"hopline/internal/app/config"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/redisdb"
	"hopline/internal/platform/telemetry"
)

// startTraces gives opts its tracer. The caller closes the traces last, after whatever makes spans.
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
// It comes before any wait for a store, so that an alert can tell which one a process waits for.
func (s *stores) observe(opts Options, metrics *telemetry.Metrics) {
	redisdb.Trace(s.cache)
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
