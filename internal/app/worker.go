package app

import (
	"context"
	"sync/atomic"

	"hopline/internal/app/config"
	"hopline/internal/platform/telemetry"
)

// Worker is the process that runs the background jobs apart from the servers.
type Worker struct {
	opts    Options
	ops     *listener
	metrics *telemetry.Metrics
	traces  *telemetry.Traces
	ready   atomic.Bool
}

// NewWorker binds the ops listener. The caller must then call [Worker.Run], which frees it.
func NewWorker(opts Options) (*Worker, error) {
	metrics, err := telemetry.New()
	if err != nil {
		return nil, err
	}
	w := &Worker{opts: opts, metrics: metrics}
	if w.ops, err = listen("HOPLINE_OPS_ADDR", opts.Config.OpsAddr, opsRoutes(w.ready.Load, metrics), opts.Logger); err != nil {
		return nil, err
	}
	w.traces = startTraces(&w.opts, config.Worker)
	return w, nil
}

// OpsAddr returns the address that the ops listener is bound to.
func (w *Worker) OpsAddr() string { return w.ops.addr() }

// Run works until ctx ends, and returns once everything has stopped.
func (w *Worker) Run(ctx context.Context) error {
	defer w.traces.Close()
	return run(ctx, w.work, w.ops)
}

func (w *Worker) work(ctx context.Context) error {
	geo, err := OpenGeo(w.opts)
	if err != nil {
		return err
	}
	defer geo.Close()

	urls, err := awaitEmbedded(ctx, w.opts)
	if err != nil {
		return err
	}
	stores, err := connect(ctx, w.opts, urls)
	if err != nil {
		return err
	}
	defer stores.close()
	stores.observe(w.opts, w.metrics)

	c, err := newCore(ctx, w.opts, stores, geo, w.opts.Config.Addr, w.opts.Config.Blocklists)
	if err != nil {
		return err
	}
	accounts, err := openAccountServices(ctx, c, c.Config.PublicURL(c.Config.Addr).String())
	if err != nil {
		return err
	}
	abuse, err := openAbuseServices(ctx, c, accounts, w.metrics)
	if err != nil {
		return err
	}
	publishBackups(w.metrics, c)
	publishCore(w.metrics, c)
	jobs := newBackground()
	defer jobs.stop()
	c.follow(jobs, accounts)
	c.work(jobs, abuse, newIntegrationServices(c, accounts, w.metrics))

	w.ready.Store(true)
	c.Logger.Info("the worker is ready", "ops", w.OpsAddr())
	<-ctx.Done()
	return nil
}
