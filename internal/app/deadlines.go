package app

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// deadlineSlack is how much later than asked a deadline may strike.
const deadlineSlack = 250 * time.Millisecond

// lazyDeadlines accepts connections that move their timers only when a read or write needs it.
// net/http sets a deadline nine times for each request, which is a twentieth of a redirect's cost.
type lazyDeadlines struct{ net.Listener }

func (l lazyDeadlines) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &lazyConn{Conn: conn, read: deadline{apply: conn.SetReadDeadline}, write: deadline{apply: conn.SetWriteDeadline}}, nil
}

type lazyConn struct {
	net.Conn
	read, write deadline
}

func (c *lazyConn) Read(p []byte) (int, error) {
	if err := c.read.begin(); err != nil {
		return 0, err
	}
	defer c.read.end()
	return c.Conn.Read(p)
}

func (c *lazyConn) Write(p []byte) (int, error) {
	if err := c.write.begin(); err != nil {
		return 0, err
	}
	defer c.write.end()
	return c.Conn.Write(p)
}

func (c *lazyConn) SetReadDeadline(t time.Time) error  { return c.read.set(t) }
func (c *lazyConn) SetWriteDeadline(t time.Time) error { return c.write.set(t) }
func (c *lazyConn) SetDeadline(t time.Time) error      { return errors.Join(c.read.set(t), c.write.set(t)) }

// NetConn lets an export that has failed reset the TCP connection.
func (c *lazyConn) NetConn() net.Conn { return c.Conn }

// CloseWrite lets net/http end a refused upload so that the client still gets the answer.
func (c *lazyConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return errors.ErrUnsupported
}

// deadline is that of one direction. While a call is under way, applied stands for wanted.
type deadline struct {
	apply func(time.Time) error

	mu              sync.Mutex
	wanted, applied time.Time
	calls           int
}

func (d *deadline) set(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.wanted = t; d.calls == 0 {
		return nil
	}
	d.applied = t // It may be meant to interrupt the call, so it gets no slack.
	return d.apply(t)
}

func (d *deadline) begin() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	// This is how net/http calls off the read that watches for a hang-up, mostly before it has begun.
	if !d.wanted.IsZero() && d.wanted.Before(longAgo) {
		return os.ErrDeadlineExceeded
	}
	if late := d.applied.Sub(d.wanted); late < 0 || late > deadlineSlack {
		if d.applied = d.wanted; !d.wanted.IsZero() {
			d.applied = d.wanted.Add(deadlineSlack)
		}
		if err := d.apply(d.applied); err != nil {
			return err
		}
	}
	d.calls++
	return nil
}

func (d *deadline) end() {
	d.mu.Lock()
	d.calls--
	d.mu.Unlock()
}

var longAgo = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
