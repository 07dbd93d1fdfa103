package graph

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"hopline/internal/database"
)

const (
	eventStream = "text/event-stream"
	// heartbeat keeps proxies from closing a quiet stream, and finds a peer that has vanished.
	heartbeat = 15 * time.Second
)

// events writes Server-Sent Events, as the "distinct connections" mode of GraphQL over SSE has them.
type events struct {
	mu       sync.Mutex
	w        http.ResponseWriter
	patience time.Duration
}

func (h *handler) serveEvents(w http.ResponseWriter, r *http.Request, start func(context.Context) results) {
	ctx, end := h.gate.Watch(r)
	defer end(nil)
	stream := start(ctx)

	w.Header().Set("Content-Type", eventStream+"; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("X-Accel-Buffering", "no") // nginx would hold events back.
	// A writer that has no deadlines needs none lifted.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	out := &events{w: w, patience: h.patience}
	if out.write(":\n\n") != nil {
		return
	}

	var beating sync.WaitGroup
	beating.Go(func() {
		keepAlive(ctx, func() error { return out.write(":\n\n") })
		end(nil)
	})
	stream(func(response *graphql.Response) error {
		return out.write("event: next\ndata: " + string(encode(resultBody(response))) + "\n")
	})
	end(nil)
	beating.Wait()
	_ = out.write("event: complete\ndata:\n\n")
}

// write gives up on a reader who takes nothing. The deadline is lifted between writes, since
// HTTP/2 would end an idle stream at it.
func (e *events) write(text string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	control := http.NewResponseController(e.w)
	_ = control.SetWriteDeadline(time.Now().Add(e.patience))
	if _, err := e.w.Write([]byte(text)); err != nil {
		return err
	}
	if err := control.Flush(); err != nil {
		return err
	}
	_ = control.SetWriteDeadline(time.Time{})
	return nil
}

// keepAlive returns when the context ends or a beat fails.
func keepAlive(ctx context.Context, beat func() error) {
	for database.Pause(ctx, heartbeat) == nil {
		if beat() != nil {
			return
		}
	}
}
