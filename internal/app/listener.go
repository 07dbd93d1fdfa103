package app

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"time"

	"hopline/internal/platform/admission"
)

// drainTimeout is longer than the API's timeout, so a shutdown cuts off only a slow client or a file transfer.
const drainTimeout = 5 * time.Second

// maxHeaders is what nginx lets through by default. It includes the URL.
const maxHeaders = 32 << 10

// listener is an HTTP server on an address that is already bound.
type listener struct {
	socket net.Listener
	server *http.Server
}

func listen(setting, addr string, handler http.Handler, logger *slog.Logger) (*listener, error) {
	// TCP's keep-alive would cost each new connection four system calls. Timeouts and pings find a dead peer instead.
	socket, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s: %s is in use; stop what listens there, or set %s to another address", setting, addr, setting)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return &listener{socket, &http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaders,
		// By default a connection may keep a megabyte for its largest frame, and another of unread bodies.
		HTTP2: &http.HTTP2Config{MaxReadFrameSize: 16 << 10, MaxReceiveBufferPerConnection: 256 << 10, MaxConcurrentStreams: 100},
		// Uploads, exports and subscriptions move their own deadlines.
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      90 * time.Second,
		// A load balancer's idle timeout is often a minute. This is longer, so that the balancer closes first.
		IdleTimeout: 2 * time.Minute,
		ErrorLog:    log.New(redactingLog{logger}, "", 0),
	}}, nil
}

// limit counts the listener's connections against the shared limit. Call it before serve.
func (l *listener) limit(all *admission.Connections) { l.socket = all.Limit(l.server, l.socket) }

func (l *listener) addr() string { return l.socket.Addr().String() }

// serve accepts connections in the background. It calls failed if that ends for any reason but close.
func (l *listener) serve(failed func(error)) {
	go func() {
		var err error
		if l.server.TLSConfig != nil {
			err = l.server.ServeTLS(l.socket, "", "")
		} else {
			err = l.server.Serve(l.socket)
		}
		if !errors.Is(err, http.ErrServerClosed) {
			failed(fmt.Errorf("serve on %s: %w", l.addr(), err))
		}
	}()
}

// close stops accepting and waits for the requests under way. It may be called more than once.
func (l *listener) close() {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if l.server.Shutdown(ctx) != nil {
		_ = l.server.Close()
	}
	// The server closes only a socket that it has begun to serve.
	_ = l.socket.Close()
}

var networkAddress = regexp.MustCompile(`(\d{1,3}(\.\d{1,3}){3}|\[[^\]\s]*:[^\]\s]*\])(:\d+)?`)

// redactingLog takes net/http's messages, which name the visitor's address, and logs them without it.
type redactingLog struct{ logger *slog.Logger }

func (l redactingLog) Write(message []byte) (int, error) {
	text, level := strings.TrimSpace(string(message)), slog.LevelError
	if strings.HasPrefix(text, "http: TLS handshake error") || strings.HasPrefix(text, "http2: ") && !strings.Contains(text, "panic") {
		level = slog.LevelDebug // Scanners cause these all day.
	}
	l.logger.Log(context.Background(), level, networkAddress.ReplaceAllString(text, "(address)"))
	return len(message), nil
}
