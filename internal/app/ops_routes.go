package app

import (
	"io"
	"net/http"
	"net/http/pprof"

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

func writeHealth(w http.ResponseWriter, healthy bool) {
	w.Header().Set("Cache-Control", "private, no-store")
	if healthy {
		writeText(w, http.StatusOK, "ok\n")
	} else {
		writeText(w, http.StatusServiceUnavailable, "waiting for MongoDB, or stopping\n")
	}
}

func writeText(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	// A write fails only if the client has disconnected.
	_, _ = io.WriteString(w, text)
}
