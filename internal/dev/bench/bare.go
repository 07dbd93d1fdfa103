package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	"hopline/internal/dev/harness"
)

// startBare returns the address of [serveBare], in a process of its own.
func (r *testbed) startBare(ctx context.Context, links []shortLink) string {
	address := must(harness.FreeAddress())
	self := must(os.Executable())
	urls := map[string]string{}
	for _, l := range links {
		urls["/"+l.code] = l.url
	}
	input := must(json.Marshal(urls))
	cmd := exec.Command(self, "-bare", address)
	cmd.Stdin = bytes.NewReader(input)
	r.start(ctx, cmd, address)
	return address
}

// serveBare is the least that a shortener on net/http does: it looks a path up in a map, and notes
// the click in a buffer that nobody reads. It has no timeouts, and stores and counts nothing.
func serveBare(address string, links io.Reader) error {
	var urls map[string]string
	if err := json.NewDecoder(links).Decode(&urls); err != nil {
		return err
	}
	type click struct {
		at                               time.Time
		path, client, userAgent, referer string
	}
	var mu sync.Mutex
	clicks := make([]click, 0, 4096)

	return http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		url, found := urls[r.URL.Path]
		if !found {
			return // The 200 serves as its readiness.
		}
		mu.Lock()
		if len(clicks) == cap(clicks) {
			clicks = clicks[:0]
		}
		clicks = append(clicks, click{time.Now(), r.URL.Path, r.RemoteAddr, r.UserAgent(), r.Referer()})
		mu.Unlock()
		w.Header().Set("Location", url)
		w.Header().Set("Cache-Control", "private, max-age=0")
		w.WriteHeader(http.StatusFound)
	}))
}
