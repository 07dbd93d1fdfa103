package engine

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"hopline/internal/platform/mongodb"
	"hopline/internal/web/middleware"
)

const (
	eventStream = "text/event-stream"
	// heartbeat keeps proxies from closing a quiet stream, and finds a peer that has vanished.
	heartbeat = 15 * time.Second
)

// eventWriter writes Server-Sent Events, in the "distinct connections" mode of GraphQL over SSE.
type eventWriter struct {
	mu           sync.Mutex
	w            http.ResponseWriter
	writeTimeout time.Duration
}

func (h *handler) serveEvents(w http.ResponseWriter, r *http.Request, start func(context.Context) results) {
	ctx, end := h.opts.Guard.Watch(r)
	defer end(nil)
	var stream results
	if refused := context.Cause(ctx); refused != nil {
		stream = oneResult(failed(errorList(ctx, refused)))
	} else {
		stream = start(ctx)
	}

	middleware.SetContentType(w.Header(), eventStream+"; charset=utf-8")
	w.Header().Set("X-Accel-Buffering", "no") // nginx would hold events back.
	// This fails only on a writer that has no deadline to clear.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	out := &eventWriter{w: w, writeTimeout: h.opts.WriteTimeout}
	if out.write(":\n", nil) != nil {
		return
	}

	var heartbeats sync.WaitGroup
	heartbeats.Go(func() {
		keepAlive(ctx, func() error { return out.write(":\n", nil) })
		end(nil)
	})
	stream(func(response *result) error { return out.write("event: next\ndata: ", response) })
	end(nil)
	heartbeats.Wait()
	_ = out.write("event: complete\ndata:\n", nil)
}

// write sends the start of an event, its data unless that is nil, and the empty line that ends it.
// It fails if the client does not read in time. The deadline is cleared between writes, since
// HTTP/2 would end an idle stream at it.
func (e *eventWriter) write(start string, data *result) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	control := http.NewResponseController(e.w)
	_ = control.SetWriteDeadline(time.Now().Add(e.writeTimeout))
	// A failed write fails the flush too.
	_, _ = io.WriteString(e.w, start)
	if data != nil {
		data.writeTo(e.w)
	}
	_, _ = io.WriteString(e.w, "\n")
	if err := control.Flush(); err != nil {
		return err
	}
	_ = control.SetWriteDeadline(time.Time{})
	return nil
}

// keepAlive returns when the context ends or a beat fails.
func keepAlive(ctx context.Context, beat func() error) {
	for mongodb.Pause(ctx, heartbeat) == nil {
		if beat() != nil {
			return
		}
	}
}
