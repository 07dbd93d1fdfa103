package child

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"time"
)

// Ports come from below the range that Linux and macOS give to outgoing connections, one of
// which could otherwise take a server's port while it restarts.
const (
	firstPort = 12000
	lastPort  = 26999
)

// Address returns the loopback address with the given port.
func Address(port int) string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
}

// PortIsFree reports whether a server could listen on the loopback port now.
func PortIsFree(port int) bool {
	return tryPort(port) == nil
}

// FreePort returns a loopback port that is free now.
func FreePort() (int, error) {
	var err error
	for range 100 {
		port := firstPort + rand.IntN(lastPort-firstPort+1)
		if err = tryPort(port); err == nil {
			return port, nil
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

func tryPort(port int) error {
	listener, err := net.Listen("tcp", Address(port))
	if err != nil {
		return err
	}
	return listener.Close()
}

// Await waits until the server listens on port and ready returns nil, which it calls again after
// each error. If the server ends first, Await returns its [Process.Failure].
func (p *Process) Await(ctx context.Context, port int, ready func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-p.exited:
			cancel()
		case <-ctx.Done():
		}
	}()

	var lastErr error
	for ctx.Err() == nil {
		// Database clients back off after a refused connection, so they are not asked too early.
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", Address(port))
		if err == nil {
			conn.Close()
			if err = ready(ctx); err == nil {
				return nil
			}
		}
		if ctx.Err() == nil {
			lastErr = err
			time.Sleep(15 * time.Millisecond)
		}
	}
	select {
	case <-p.exited:
		return p.Failure()
	default:
		return fmt.Errorf("%s did not become ready (its log is %s): %w",
			p.spec.Name, p.spec.logPath(), errors.Join(context.Cause(ctx), lastErr))
	}
}
