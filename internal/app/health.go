package app

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/pprof"
	"time"

	"hopline/internal/app/config"
	"hopline/internal/platform/telemetry"
)

func opsRoutes(ready func() bool, metrics *telemetry.Metrics) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeHealth(w, true) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) { writeHealth(w, ready()) })
	mux.Handle("GET /metrics", metrics.Handler())
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	// There is no /debug/pprof/cmdline, because a flag may hold a secret.
	return mux
}

func writeHealth(w http.ResponseWriter, well bool) {
	w.Header().Set("Cache-Control", "private, no-store")
	if well {
		writeText(w, http.StatusOK, "ok\n")
	} else {
		writeText(w, http.StatusServiceUnavailable, "waiting for MongoDB, or stopping\n")
	}
}

func writeText(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	// A failed write means that the caller has gone.
	_, _ = io.WriteString(w, text)
}

// Health is the command that a container's health check runs, so that an image needs no curl.
var Health = Command{Name: "health", Summary: "Exit 0 if the running process is ready, and 1 if not.", Run: checkHealth}

func checkHealth(ctx context.Context, opts Options) error {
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
