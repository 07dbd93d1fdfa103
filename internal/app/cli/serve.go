package cli

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"hopline/internal/app"
	"hopline/internal/app/config"
)

func serve(ctx context.Context, opts app.Options, _ []string) error {
	server, err := app.NewServer(opts)
	if err != nil {
		return err
	}
	return server.Run(ctx)
}

func work(ctx context.Context, opts app.Options, _ []string) error {
	worker, err := app.NewWorker(opts)
	if err != nil {
		return err
	}
	return worker.Run(ctx)
}

// checkHealth is what a container's health check runs, so that an image needs no curl.
func checkHealth(ctx context.Context, opts app.Options, _ []string) error {
	addr := config.Reachable(opts.Config.OpsAddr)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+"/readyz", nil)
	if err != nil {
		return fmt.Errorf("HOPLINE_OPS_ADDR: %w", err)
	}
	// A transport of its own ignores HTTP_PROXY.
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 3 * time.Second}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("nothing answers on HOPLINE_OPS_ADDR: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("not ready: %s answered %s", addr, response.Status)
	}
	_, err = fmt.Fprintln(opts.Out, "ready")
	return err
}
