package app

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func lazyPair(t *testing.T) (server *lazyConn, client net.Conn) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer socket.Close()
	client, err = net.Dial("tcp", socket.Addr().String())
	require.NoError(t, err)
	accepted, err := lazyDeadlines{socket}.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = client.Close(), accepted.Close() })
	return accepted.(*lazyConn), client
}

func readByte(conn net.Conn) error {
	_, err := conn.Read(make([]byte, 1))
	return err
}

func TestALazyConnectionGivesUpItsTCPConnection(t *testing.T) {
	t.Parallel()
	server, _ := lazyPair(t)
	assert.IsType(t, &net.TCPConn{}, server.NetConn())
}

func TestALazyDeadlineStrikesButNeverEarly(t *testing.T) {
	t.Parallel()
	server, client := lazyPair(t)
	for range 2 {
		due := time.Now().Add(50 * time.Millisecond)
		require.NoError(t, server.SetDeadline(due))
		require.ErrorIs(t, readByte(server), os.ErrDeadlineExceeded)
		assert.True(t, time.Now().After(due))
	}
	_, err := server.Write(make([]byte, 64<<20))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded, "the client reads nothing")

	require.NoError(t, server.SetDeadline(time.Time{}))
	_, err = client.Write([]byte("x"))
	require.NoError(t, err)
	assert.NoError(t, readByte(server), "a deadline that has struck can be lifted")
}

func TestALazyDeadlineCallsOffAReadBeforeOrAfterItBegins(t *testing.T) {
	t.Parallel()
	server, _ := lazyPair(t)
	past := time.Unix(1, 0)
	require.NoError(t, server.SetReadDeadline(past))
	require.ErrorIs(t, readByte(server), os.ErrDeadlineExceeded)

	require.NoError(t, server.SetReadDeadline(time.Time{}))
	result := make(chan error)
	go func() { result <- readByte(server) }()
	testenv.Eventually(t, "the read begins", func() bool {
		server.read.mu.Lock()
		defer server.read.mu.Unlock()
		return server.read.calls == 1
	})
	require.NoError(t, server.SetReadDeadline(past))
	assert.ErrorIs(t, <-result, os.ErrDeadlineExceeded)
}

func TestALazyDeadlineMovesItsTimerOnlyWhenItIsOutOfStep(t *testing.T) {
	t.Parallel()
	var applied []time.Duration
	now := time.Now()
	d := deadline{apply: func(at time.Time) error {
		applied = append(applied, at.Sub(now)-deadlineSlack)
		return nil
	}}
	for _, in := range []time.Duration{time.Minute, time.Minute + deadlineSlack, 2 * time.Minute, time.Second} {
		require.NoError(t, d.set(time.Time{}))
		require.NoError(t, d.set(now.Add(in)))
		require.NoError(t, d.begin())
		d.end()
	}
	assert.Equal(t, []time.Duration{time.Minute, 2 * time.Minute, time.Second}, applied)
}

func TestALazyConnectionClosesOneHalf(t *testing.T) {
	t.Parallel()
	server, client := lazyPair(t)
	require.NoError(t, server.CloseWrite())
	assert.ErrorIs(t, readByte(client), io.EOF)
}
