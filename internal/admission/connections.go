package admission

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// ConnectionBytes is the memory of a connection, or of one request among several on it.
	ConnectionBytes = 24 << 10
	// headerFactor is the most memory that a byte of headers takes once they are parsed.
	headerFactor = 24
	// heavy is the weight of a connection with more headers than browsers usually send.
	heavy = ConnectionBytes + headerFactor*(8<<10)
	// grace is how long a connection may wait for its peer before it can be closed to make room.
	grace = 250 * time.Millisecond
)

// Connections bounds the memory of a server's connections, in which large headers count for more.
//
// Refusing new connections would let one caller shut everybody out, and behind a proxy all have one
// address. So at the limit it closes those that wait for their peer: first the heavy ones, then the
// idle ones, then those in the middle of a request, and of each kind the oldest.
type Connections struct {
	limit  int64
	weight atomic.Int64

	mu   sync.Mutex
	open map[*conn]struct{}
	// closing is held while room is made.
	closing sync.Mutex
}

// NewConnections returns room for so many ordinary connections.
func NewConnections(limit int) *Connections {
	return &Connections{limit: int64(limit) * ConnectionBytes, open: map[*conn]struct{}{}}
}

// Limit returns the listener that the server must serve for its connections to count.
func (all *Connections) Limit(server *http.Server, socket net.Listener) net.Listener {
	server.ConnState = func(c net.Conn, state http.ConnState) { connOf(c).enter(state) }
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, connOf(c))
	}
	next := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor > 1 {
			c := r.Context().Value(connKey{}).(*conn)
			c.add(&c.streams, ConnectionBytes)
			defer c.add(&c.streams, -ConnectionBytes)
		}
		next.ServeHTTP(w, r)
	})
	return &listener{Listener: socket, all: all}
}

// Protect keeps the connection of a request from being closed to make room, until release is called.
// The request must have been admitted for a caller whose requests are bounded. Its headers then
// count against that caller, and the error is that of [Keep].
func Protect(ctx context.Context) (release func(), err error) {
	c, ok := ctx.Value(connKey{}).(*conn)
	if !ok {
		return func() {}, nil
	}
	c.protected.Add(1)
	return func() { c.protected.Add(-1) }, Keep(ctx, int(c.forgetHeaders()))
}

type listener struct {
	net.Listener
	all    *Connections
	closed atomic.Bool
}

// Accept leaves newcomers in the system's queue while no connection can be closed.
func (l *listener) Accept() (net.Conn, error) {
	for l.all.weight.Load() > l.all.limit && !l.closed.Load() {
		time.Sleep(grace / 25)
		l.all.makeRoom()
	}
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: accepted, all: l.all}
	c.enter(http.StateNew)
	l.all.mu.Lock()
	l.all.open[c] = struct{}{}
	l.all.mu.Unlock()
	l.all.weight.Add(ConnectionBytes)
	return c, nil
}

func (l *listener) Close() error {
	l.closed.Store(true)
	return l.Listener.Close()
}

// makeRoom closes connections until an eighth of the room is free, so that it is seldom needed.
func (all *Connections) makeRoom() {
	all.closing.Lock()
	defer all.closing.Unlock()
	if all.weight.Load() <= all.limit {
		return
	}
	for _, c := range all.closable() {
		if all.weight.Load() <= all.limit-all.limit/8 {
			return
		}
		_ = c.Close()
	}
}

type candidate struct {
	*conn
	rank int
	age  time.Duration
}

// closable returns the connections that may be closed, in the order in which they should be.
func (all *Connections) closable() (found []candidate) {
	all.mu.Lock()
	for c := range all.open {
		age, streams := time.Since(started)-time.Duration(c.since.Load()), c.streams.Load()
		switch {
		case c.protected.Load() >= max(streams/ConnectionBytes, 1):
		case ConnectionBytes+c.headers.Load()+streams > heavy:
			found = append(found, candidate{c, 0, age})
		case age < grace || c.waits.Load() == 0:
		case http.ConnState(c.state.Load()) == http.StateIdle:
			found = append(found, candidate{c, 1, age})
		default:
			found = append(found, candidate{c, 2, age})
		}
	}
	all.mu.Unlock()
	slices.SortFunc(found, func(a, b candidate) int { return cmp.Or(a.rank-b.rank, cmp.Compare(b.age, a.age)) })
	return found
}

// started is the origin of the times that connections keep.
var started = time.Now()

type connKey struct{}

type conn struct {
	net.Conn
	all *Connections

	// state is an [http.ConnState], and since is when that began.
	state, since atomic.Int64
	// waits counts the calls that are blocked on the peer.
	waits, protected atomic.Int64
	// headers and streams are its part of the weight, beside [ConnectionBytes].
	headers, streams atomic.Int64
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
		c.forgetHeaders()
	}
}

func (c *conn) add(part *atomic.Int64, bytes int64) {
	part.Add(bytes)
	if c.all.weight.Add(bytes) > c.all.limit && bytes > 0 && ConnectionBytes+part.Load() > heavy {
		c.all.makeRoom()
	}
}

func (c *conn) forgetHeaders() (weight int64) {
	weight = c.headers.Swap(0)
	c.all.weight.Add(-weight)
	return weight
}

// Read takes what arrives before a request is active for its headers.
func (c *conn) Read(p []byte) (int, error) {
	// While a handler works, net/http waits for one byte so as to notice a hang-up.
	if len(p) == 1 {
		return c.Conn.Read(p)
	}
	c.waits.Add(1)
	n, err := c.Conn.Read(p)
	c.waits.Add(-1)
	if state := http.ConnState(c.state.Load()); state == http.StateNew || state == http.StateIdle {
		c.add(&c.headers, int64(n*headerFactor))
	}
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	c.waits.Add(1)
	defer c.waits.Add(-1)
	return c.Conn.Write(p)
}

// CloseWrite is how net/http ends a request that it has refused. It then only waits for the peer to read that.
func (c *conn) CloseWrite() error {
	c.waits.Add(1)
	c.forgetHeaders()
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
	c.forgetHeaders()
	return c.Conn.Close()
}

// NetConn returns the connection beneath.
func (c *conn) NetConn() net.Conn { return c.Conn }
