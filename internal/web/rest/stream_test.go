package rest

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/web/middleware"
)

func serveDownload(write func(context.Context, io.Writer) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		(&download{"links.csv", "text/csv", write}).send(w, &request{Request: r})
	}
}

// wrappingListener hides the TCP connection, as the server's own listener does.
type wrappingListener struct{ net.Listener }

func (l wrappingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return wrappedConn{conn}, err
}

type wrappedConn struct{ net.Conn }

func (c wrappedConn) NetConn() net.Conn { return c.Conn }

func TestADownloadThatFailsMidwayDoesNotLookWhole(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(serveDownload(func(_ context.Context, w io.Writer) error {
		_, _ = io.WriteString(w, strings.Repeat("a row\n", 2000))
		return middleware.ErrUnavailable
	}))
	server.Listener = wrappingListener{server.Listener}
	server.Start()
	defer server.Close()
	for _, protocol := range []string{"HTTP/1.1", "HTTP/1.0"} {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		require.NoError(t, err)
		_, err = io.WriteString(conn, "GET / "+protocol+"\r\nHost: go.example\r\n\r\n")
		require.NoError(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err == nil {
			_, err = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
		assert.Error(t, err, protocol)
		require.NoError(t, conn.Close())
	}
}

// timed notes the deadlines in force.
type timed struct {
	*httptest.ResponseRecorder
	read, write time.Time
	atWrites    []time.Time
}

func (w *timed) SetReadDeadline(t time.Time) error  { w.read = t; return nil }
func (w *timed) SetWriteDeadline(t time.Time) error { w.write = t; return nil }

func (w *timed) Write(p []byte) (int, error) {
	w.atWrites = append(w.atWrites, w.write)
	return w.ResponseRecorder.Write(p)
}

func TestADownloadHasADeadlineOnlyWhileItWaitsForTheClient(t *testing.T) {
	t.Parallel()
	began := time.Now()
	w := &timed{ResponseRecorder: httptest.NewRecorder(), write: began}
	serveDownload(func(_ context.Context, out io.Writer) error {
		for range 2 {
			assert.Zero(t, w.write)
			_, _ = io.WriteString(out, "a row\n")
		}
		return nil
	})(w, httptest.NewRequest(http.MethodGet, "/", nil))
	require.Len(t, w.atWrites, 2)
	for _, deadline := range append(w.atWrites, w.write) {
		assert.GreaterOrEqual(t, deadline.Sub(began), ioTimeout)
	}
}

func TestAnUploadMovesItsDeadlineUntilItEnds(t *testing.T) {
	t.Parallel()
	began, w := time.Now(), &timed{}
	body := &upload{ReadCloser: io.NopCloser(strings.NewReader("a row\n")), deadlines: deadlines{http.NewResponseController(w)}}
	_, err := io.ReadAll(body)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, w.read.Sub(began), ioTimeout)

	w.read = time.Time{}
	_, err = body.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF)
	assert.Zero(t, w.read)
}
