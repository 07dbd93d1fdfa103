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
	// largeHeaders is the weight of far more headers than browsers send.
	largeHeaders = 4 * ConnectionBytes
	// grace is how long a connection with usual headers may wait for its peer before it can be closed.
	grace = 250 * time.Millisecond
	// sweepEvery is how often room is made while there is none.
	sweepEvery = 10 * time.Millisecond
)

// Connections bounds the memory of a server's connections, in which large headers count for more.
//
// Refusing new connections would let one caller shut everybody out, and behind a proxy all have one
// address. So at the limit it closes some that wait for their peer: the oldest of the kind that
// takes the most memory.
type Connections struct {
	limit  int64
	weight atomic.Int64
	sweeps rate.Sometimes

	mu   sync.Mutex
	open map[*conn]struct{}
}

// NewConnections returns room for so many ordinary connections.
func NewConnections(limit int) *Connections {
	return &Connections{limit: int64(limit) * ConnectionBytes, sweeps: rate.Sometimes{Interval: sweepEvery}, open: map[*conn]struct{}{}}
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
				all.sweeps.Do(all.makeRoom)
			}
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

// Accept leaves newcomers in the system's queue until there is room.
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

// awaitRoom returns once the connections are within the limit, or the one who waits has been closed.
func (all *Connections) awaitRoom(closed *atomic.Bool) {
	for all.weight.Load() > all.limit && !closed.Load() {
		all.sweeps.Do(all.makeRoom)
		time.Sleep(sweepEvery)
	}
}

// makeRoom closes enough for an eighth of the room to be free, so that it is seldom needed.
// A connection keeps its weight until net/http has let go of it.
func (all *Connections) makeRoom() {
	crowd, excess := all.largestCrowd()
	slices.SortFunc(crowd, func(a, b waiter) int { return cmp.Compare(b.age, a.age) })
	for _, w := range crowd {
		if excess <= 0 || w.age < grace && w.kind != inLargeHeaders {
			return
		}
		excess -= w.weight()
		w.closed.Store(true)
		_ = w.Conn.Close()
	}
}

// A kind is where a connection stands while it waits for its peer.
type kind int

const (
	idle kind = iota
	inRequest
	inLargeHeaders
)

type waiter struct {
	*conn
	kind kind
	age  time.Duration
}

// largestCrowd returns the connections of the kind that weighs most, and how much weight has still to go.
func (all *Connections) largestCrowd() (_ []waiter, excess int64) {
	all.mu.Lock()
	defer all.mu.Unlock()
	crowds, weights, largest := map[kind][]waiter{}, map[kind]int64{}, idle
	excess = all.weight.Load() - (all.limit - all.limit/8)
	for c := range all.open {
		if c.closed.Load() {
			excess -= c.weight()
		} else if c.waits.Load() > 0 && c.protected.Load() < max(c.streams.Load()/ConnectionBytes, 1) {
			w := waiter{c, c.kind(), time.Since(started) - time.Duration(c.since.Load())}
			crowds[w.kind] = append(crowds[w.kind], w)
			if weights[w.kind] += c.weight(); weights[w.kind] > weights[largest] {
				largest = w.kind
			}
		}
	}
	return crowds[largest], excess
}
