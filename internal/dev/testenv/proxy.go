package testenv

import (
	"context"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// StoreProxy is a TCP proxy to a store, with which a test simulates an outage that does not
// affect the store's other clients. It is safe for concurrent use.
type StoreProxy struct {
	// URL is the store's URL, with the proxy's address in it.
	URL string

	store     string
	forwarded atomic.Int64
	running   sync.WaitGroup

	mu sync.Mutex
	// conns is the context of the open connections. It is cancelled while the proxy is cut.
	conns context.Context
	cut   context.CancelFunc
	// thawed is closed unless the proxy is frozen.
	thawed chan struct{}
}

// Proxy starts a loopback TCP proxy to the MongoDB or Redis at storeURL, which must name one
// host and its port. It stops when the test ends.
func Proxy(t testing.TB, storeURL string) *StoreProxy {
	t.Helper()
	address, err := url.Parse(storeURL)
	require.NoError(t, err)
	require.NotEmpty(t, address.Port(), "the store's URL must have a port")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	p := &StoreProxy{store: address.Host, thawed: make(chan struct{})}
	p.conns, p.cut = context.WithCancel(context.Background())
	close(p.thawed)

	address.Host = listener.Addr().String()
	p.URL = address.String()
	if address.Scheme == "mongodb" {
		// Otherwise the driver learns the server's own address and goes around the proxy.
		p.URL = WithOptions(t, p.URL, "directConnection", "true")
	}

	p.running.Go(func() { p.accept(listener) })
	t.Cleanup(func() {
		listener.Close()
		p.Cut()
		p.running.Wait()
	})
	return p
}

// Cut makes the store look dead: open connections are closed, and so is each new one.
// Data held back by a freeze is lost.
func (p *StoreProxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
}

// Freeze makes the store look hung: connections stay open and new ones are accepted, but nothing
// passes in either direction.
func (p *StoreProxy) Freeze() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endCut()
	if !p.frozen() {
		p.thawed = make(chan struct{})
	}
}

// Restore ends a cut or a freeze. Data held back by a freeze is delivered, as by a real network.
func (p *StoreProxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endCut()
	if p.frozen() {
		close(p.thawed)
	}
}

// Forwarded returns how many bytes have been passed to the store. An idle MongoDB client adds
// its heartbeats.
func (p *StoreProxy) Forwarded() int64 { return p.forwarded.Load() }

func (p *StoreProxy) endCut() {
	if p.conns.Err() != nil {
		p.conns, p.cut = context.WithCancel(context.Background())
	}
}

func (p *StoreProxy) frozen() bool {
	select {
	case <-p.thawed:
		return false
	default:
		return true
	}
}

func (p *StoreProxy) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		conns := p.conns
		p.mu.Unlock()
		p.running.Go(func() { p.serve(conns, client) })
	}
}

func (p *StoreProxy) serve(conns context.Context, client net.Conn) {
	defer client.Close()
	store, err := new(net.Dialer).DialContext(conns, "tcp", p.store)
	if err != nil {
		return
	}
	defer store.Close()

	conns, closeBoth := context.WithCancel(conns)
	defer closeBoth()
	p.running.Go(func() { p.forward(conns, client, store, &p.forwarded); closeBoth() })
	p.running.Go(func() { p.forward(conns, store, client, new(atomic.Int64)); closeBoth() })
	<-conns.Done()
}

// forward copies one direction of a connection until it fails or conns is cancelled.
func (p *StoreProxy) forward(conns context.Context, from, to net.Conn, count *atomic.Int64) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		p.mu.Lock()
		thawed := p.thawed
		p.mu.Unlock()
		select {
		case <-thawed:
		case <-conns.Done():
		}
		if conns.Err() != nil {
			return
		}
		count.Add(int64(n))
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
