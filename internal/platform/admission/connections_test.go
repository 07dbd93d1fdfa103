package admission_test

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/admission"
)

// limited serves with room for so many connections. A request to /stream is protected, and any request with a body reads it.
func limited(t *testing.T, connections int) *httptest.Server {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stream" {
			release, err := admission.Protect(r.Context())
			assert.NoError(t, err)
			defer release()
			assert.NoError(t, http.NewResponseController(w).EnableFullDuplex())
			assert.NoError(t, http.NewResponseController(w).Flush())
		}
		_, _ = io.Copy(w, r.Body)
	}))
	server.Listener = admission.NewConnections(connections).Limit(server.Config, server.Listener)
	server.Start()
	t.Cleanup(server.Close)
	return server
}

func dial(t *testing.T, server *httptest.Server, text string) net.Conn {
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, _ = io.WriteString(conn, text) // The server may close it to make room.
	return conn
}

func requireClosed(t *testing.T, conn net.Conn) {
	_, err := io.Copy(io.Discard, conn)
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
}

const (
	get  = "GET / HTTP/1.1\r\nHost: a\r\n"
	post = " HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n"
)

func TestConnectionsThatWaitMakeRoomForAVisitor(t *testing.T) {
	t.Parallel()
	for name, sent := range map[string]string{"silent": "", "in its headers": get, "idle": get + "\r\n", "in its body": "POST /" + post} {
		t.Run(name, func(t *testing.T) {
			server := limited(t, 16)
			stream := dial(t, server, "POST /stream"+post)
			streamed, err := http.ReadResponse(bufio.NewReader(stream), nil)
			require.NoError(t, err)
			defer streamed.Body.Close()

			first := dial(t, server, sent)
			for range 40 {
				dial(t, server, sent)
			}
			visit, err := http.ReadResponse(bufio.NewReader(dial(t, server, get+"\r\n")), nil)
			require.NoError(t, err)
			defer visit.Body.Close()
			assert.Equal(t, http.StatusOK, visit.StatusCode)
			requireClosed(t, first)

			_, err = io.WriteString(stream, "ok")
			require.NoError(t, err)
			echoed, err := io.ReadAll(streamed.Body)
			require.NoError(t, err, "the oldest connection is protected")
			assert.Equal(t, "ok", string(echoed))
		})
	}
}

func TestLargeHeadersCountAsManyConnections(t *testing.T) {
	server := limited(t, 20)
	idle := dial(t, server, get+"\r\n")
	answers := bufio.NewReader(idle)
	first, err := http.ReadResponse(answers, nil)
	require.NoError(t, err)
	require.NoError(t, first.Body.Close())
	large := make([]net.Conn, 10)
	for i := range large {
		large[i] = dial(t, server, get+"Cookie: "+strings.Repeat("a", 35<<10))
	}
	closed := make(chan struct{}, len(large))
	for _, conn := range large {
		go func() {
			if _, err := io.Copy(io.Discard, conn); !errors.Is(err, os.ErrDeadlineExceeded) {
				closed <- struct{}{}
			}
		}()
	}
	for range 7 { // The room holds three.
		<-closed
	}

	_, err = io.WriteString(idle, get+"\r\n")
	require.NoError(t, err)
	visit, err := http.ReadResponse(answers, nil)
	require.NoError(t, err, "those with large headers weigh most")
	require.NoError(t, visit.Body.Close())
}

func TestARequestHas200HeadersAtMost(t *testing.T) {
	server := limited(t, 100)
	body := strings.Repeat("\n", 1000)
	conn := dial(t, server, "")
	answers := bufio.NewReader(conn)
	for _, c := range []struct {
		headers int
		want    string
	}{{197, body}, {197, body}, {200, "The request has more than 200 headers.\n"}} {
		_, err := io.WriteString(conn, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 1000\r\n"+strings.Repeat("A: b\r\n", c.headers)+"\r\n"+body)
		require.NoError(t, err)
		answer, err := http.ReadResponse(answers, nil)
		require.NoError(t, err)
		text, err := io.ReadAll(answer.Body)
		require.NoError(t, errors.Join(err, answer.Body.Close()))
		assert.Equal(t, c.want, string(text))
	}
}
