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

// StoreProxy stands between a test and a store, so that the test can have an outage that the
// store's other users do not. It is safe for concurrent use.
type StoreProxy struct {
	// URL is the store's URL, with the proxy's address in it.
	URL string

	store     string
	forwarded atomic.Int64
	running   sync.WaitGroup

	mu sync.Mutex
	// link is the life of the present connections. It has ended while the proxy is cut.
	link context.Context
	cut  context.CancelFunc
	// flowing is closed unless the proxy is frozen.
	flowing chan struct{}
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

	p := &StoreProxy{store: address.Host, flowing: make(chan struct{})}
	p.link, p.cut = context.WithCancel(context.Background())
	close(p.flowing)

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
// What a freeze held back is lost.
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
	p.reconnect()
	if !p.frozen() {
		p.flowing = make(chan struct{})
	}
}

// Restore ends a cut or a freeze. What a freeze held back is delivered, as by a real network.
func (p *StoreProxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reconnect()
	if p.frozen() {
		close(p.flowing)
	}
}

// Forwarded returns how many bytes have been passed to the store. An idle MongoDB client adds
// its heartbeats.
func (p *StoreProxy) Forwarded() int64 { return p.forwarded.Load() }

func (p *StoreProxy) reconnect() {
	if p.link.Err() != nil {
		p.link, p.cut = context.WithCancel(context.Background())
	}
}

func (p *StoreProxy) frozen() bool {
	select {
	case <-p.flowing:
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
		link := p.link
		p.mu.Unlock()
		p.running.Go(func() { p.serve(link, client) })
	}
}

func (p *StoreProxy) serve(link context.Context, client net.Conn) {
	defer client.Close()
	store, err := new(net.Dialer).DialContext(link, "tcp", p.store)
	if err != nil {
		return
	}
	defer store.Close()

	link, hangUp := context.WithCancel(link)
	defer hangUp()
	p.running.Go(func() { p.pass(link, client, store, &p.forwarded); hangUp() })
	p.running.Go(func() { p.pass(link, store, client, new(atomic.Int64)); hangUp() })
	<-link.Done()
}

// pass copies one direction of a connection until it fails or the link ends.
func (p *StoreProxy) pass(link context.Context, from, to net.Conn, count *atomic.Int64) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		p.mu.Lock()
		flowing := p.flowing
		p.mu.Unlock()
		select {
		case <-flowing:
		case <-link.Done():
		}
		if link.Err() != nil {
			return
		}
		count.Add(int64(n))
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
