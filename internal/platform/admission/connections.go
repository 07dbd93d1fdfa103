package admission

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// ConnectionBytes is the memory of a connection, or of one request among several on it.
	ConnectionBytes = 24 << 10
	// largeHeaders is the memory of far more headers than browsers send.
	largeHeaders = 4 * ConnectionBytes
	// grace is how long a connection with usual headers may wait for its peer before it can be closed.
	grace = 250 * time.Millisecond
	// evictEvery is how often connections are evicted while they are over the limit.
	evictEvery = 10 * time.Millisecond
)

// Connections bounds the memory of a server's connections. A connection's weight is its estimated
// memory, including its headers.
//
// Refusing new connections would let one caller shut everybody out, and a limit by address fails
// behind a proxy. So at the limit it evicts connections that are waiting for their peer. It picks
// the [waitState] whose connections weigh the most, and closes the oldest of them.
type Connections struct {
	limit     int64
	weight    atomic.Int64
	evictions rate.Sometimes

	mu   sync.Mutex
	open map[*conn]struct{}
}

// NewConnections returns a limit of that many ordinary connections.
func NewConnections(limit int) *Connections {
	return &Connections{limit: int64(limit) * ConnectionBytes, evictions: rate.Sometimes{Interval: evictEvery}, open: map[*conn]struct{}{}}
}

// Limit returns the listener that the server must serve for its connections to count.
func (all *Connections) Limit(server *http.Server, socket net.Listener) net.Listener {
	server.ConnState = func(c net.Conn, state http.ConnState) { connOf(c).enter(state) }
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		_, connOf(c).secure = c.(*tls.Conn)
		return context.WithValue(ctx, connKey{}, connOf(c))
	}
	next := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor > 1 {
			c := r.Context().Value(connKey{}).(*conn)
			c.add(&c.streams, ConnectionBytes)
			defer c.add(&c.streams, -ConnectionBytes)
			if all.weight.Load() > all.limit {
				all.evictions.Do(all.evict)
			}
		}
		next.ServeHTTP(w, r)
	})
	return &listener{Listener: socket, all: all}
}

// Protect keeps the connection of a request from being evicted until release is called. Use it only
// for an admitted request whose caller can have a limited number of them. The memory of its headers
// then counts against that caller, and the error is that of [UseMemory].
func Protect(ctx context.Context) (release func(), err error) {
	c, ok := ctx.Value(connKey{}).(*conn)
	if !ok {
		return func() {}, nil
	}
	c.protected.Add(1)
	return func() { c.protected.Add(-1) }, UseMemory(ctx, int(c.releaseHeaders()))
}

type listener struct {
	net.Listener
	all    *Connections
	closed atomic.Bool
}

// Accept leaves new connections in the system's backlog until there is room.
func (l *listener) Accept() (net.Conn, error) {
	l.all.awaitRoom(&l.closed)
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

// awaitRoom returns once the connections are within the limit, or closed is true.
func (all *Connections) awaitRoom(closed *atomic.Bool) {
	for all.weight.Load() > all.limit && !closed.Load() {
		all.evictions.Do(all.evict)
		time.Sleep(evictEvery)
	}
}

// evict closes connections until an eighth of the limit is free, so that it seldom has to run. A
// connection keeps its weight until net/http has released it.
func (all *Connections) evict() {
	candidates, excess := all.evictionCandidates()
	slices.SortFunc(candidates, func(a, b waiter) int { return cmp.Compare(b.age, a.age) })
	for _, w := range candidates {
		if excess <= 0 || w.age < grace && w.waitState != inLargeHeaders {
			return
		}
		excess -= w.weight()
		w.closed.Store(true)
		_ = w.Conn.Close()
	}
}

// A waitState says what a connection is waiting for from its peer.
type waitState int

const (
	idle waitState = iota
	inRequest
	inLargeHeaders
)

type waiter struct {
	*conn
	waitState waitState
	age       time.Duration
}

// evictionCandidates returns the waiting connections in the state that weighs the most, and how
// much weight must still be freed.
func (all *Connections) evictionCandidates() (_ []waiter, excess int64) {
	all.mu.Lock()
	defer all.mu.Unlock()
	byState, weights, largest := map[waitState][]waiter{}, map[waitState]int64{}, idle
	excess = all.weight.Load() - (all.limit - all.limit/8)
	for c := range all.open {
		if c.closed.Load() {
			excess -= c.weight()
		} else if c.waits.Load() > 0 && c.protected.Load() < max(c.streams.Load()/ConnectionBytes, 1) {
			w := waiter{c, c.waitState(), time.Since(started) - time.Duration(c.since.Load())}
			byState[w.waitState] = append(byState[w.waitState], w)
			if weights[w.waitState] += c.weight(); weights[w.waitState] > weights[largest] {
				largest = w.waitState
			}
		}
	}
	return byState[largest], excess
}
