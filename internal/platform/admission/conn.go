package admission

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// maxLines bounds the work and memory of parsing a request's headers, which their size alone does not.
	maxLines = 200
	// Parsed headers take up to textFactor times their size, plus lineBytes for each line.
	textFactor, lineBytes = 3, 128
	// tlsFactor replaces both for encrypted headers. Their lines cannot be counted, so it assumes that
	// all are short.
	tlsFactor = 24

	tooManyLines = "HTTP/1.1 431 Request Header Fields Too Large\r\nConnection: close\r\n\r\nThe request has more than 200 headers.\n"
)

// started is the time from which [conn.since] is measured.
var started = time.Now()

type connKey struct{}

// conn is a connection that [Connections] tracks.
type conn struct {
	net.Conn
	all *Connections
	// secure means that it carries TLS.
	secure bool
	// lines counts the header lines read so far for the current request.
	lines atomic.Int64

	// state is an [http.ConnState], and since is when that began.
	state, since atomic.Int64
	// waits counts the reads and writes that are blocked on the peer, and protected the requests that
	// have called [Protect].
	waits, protected atomic.Int64
	// headers and streams are the estimated memory of its headers and HTTP/2 streams, in addition to
	// [ConnectionBytes].
	headers, streams atomic.Int64
	// closed means that it has been closed to make room.
	closed atomic.Bool
}

func connOf(c net.Conn) *conn {
	if secure, ok := c.(*tls.Conn); ok {
		c = secure.NetConn()
	}
	return c.(*conn)
}

func (c *conn) enter(state http.ConnState) {
	c.state.Store(int64(state))
	c.since.Store(int64(time.Since(started)))
	if state == http.StateIdle || state == http.StateClosed {
		c.releaseHeaders()
	}
}

func (c *conn) in(state http.ConnState) bool { return c.state.Load() == int64(state) }

func (c *conn) readsHeaders() bool { return c.in(http.StateNew) || c.in(http.StateIdle) }

func (c *conn) waitState() waitState {
	switch headers := c.headers.Load(); {
	case headers >= largeHeaders:
		return inLargeHeaders
	case headers == 0 && c.in(http.StateIdle):
		return idle
	default:
		return inRequest
	}
}

func (c *conn) weight() int64 { return ConnectionBytes + c.headers.Load() + c.streams.Load() }

func (c *conn) add(part *atomic.Int64, bytes int64) {
	part.Add(bytes)
	c.all.weight.Add(bytes)
}

func (c *conn) releaseHeaders() (weight int64) {
	c.lines.Store(0)
	weight = c.headers.Swap(0)
	c.all.weight.Add(-weight)
	return weight
}

// Read counts the bytes that arrive before a request is active as headers.
func (c *conn) Read(p []byte) (int, error) {
	// While a handler works, net/http waits for one byte so as to notice a disconnect.
	if len(p) == 1 {
		return c.Conn.Read(p)
	}
	c.waits.Add(1)
	defer c.waits.Add(-1)
	if c.readsHeaders() && c.headers.Load() >= largeHeaders {
		c.all.awaitRoom(&c.closed)
	}
	n, err := c.Conn.Read(p)
	if c.readsHeaders() && !c.countHeaders(p[:n]) {
		_, _ = io.WriteString(c.Conn, tooManyLines)
		return 0, &net.OpError{Op: "read", Err: net.ErrClosed} // net/http adds no answer to this one.
	}
	return n, err
}

// countHeaders reports whether the headers are still within their limit.
func (c *conn) countHeaders(text []byte) bool {
	if c.secure {
		c.add(&c.headers, int64(len(text)*tlsFactor))
		return true
	}
	// The start of a body may follow them.
	text, _, _ = bytes.Cut(text, []byte("\n\r\n"))
	lines := int64(bytes.Count(text, []byte("\n")))
	c.add(&c.headers, int64(len(text)*textFactor)+lines*lineBytes)
	return c.lines.Add(lines) <= maxLines
}

func (c *conn) Write(p []byte) (int, error) {
	c.waits.Add(1)
	defer c.waits.Add(-1)
	return c.Conn.Write(p)
}

// CloseWrite is how net/http ends a request that it has refused. It then only waits for the peer to read that.
func (c *conn) CloseWrite() error {
	c.waits.Add(1)
	c.releaseHeaders()
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

func (c *conn) Close() error {
	c.all.mu.Lock()
	if _, open := c.all.open[c]; open {
		delete(c.all.open, c)
		c.all.weight.Add(-ConnectionBytes)
	}
	c.all.mu.Unlock()
	c.releaseHeaders()
	return c.Conn.Close()
}

// NetConn returns the underlying connection.
func (c *conn) NetConn() net.Conn { return c.Conn }
