package middleware_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/admission"
	"hopline/internal/web/middleware"
)

func TestABodyIsMeasuredBeforeItIsDecoded(t *testing.T) {
	s := newSite(t)
	s.next = echo
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	for body, want := range map[string]string{
		list("1", 10_000):                         "[1,1,",
		list(`"a,\",b"`, 10_000):                  `["a,`,
		`["` + strings.Repeat(",", 20_000) + `"]`: `[",,,`,
		`{"a":` + list("1", 10_001) + "}":         "BAD_REQUEST: A list in the request body has more than 10,000 items.",
		list(list("{}", 1000), 1000):              "TOO_COMPLEX: The request needs more than the 96 MB",
	} {
		w := s.do(http.MethodPost, strings.NewReader(body), "Content-Type", "application/json", "X-API-Key", "writer")
		assert.True(t, strings.HasPrefix(w.Body.String(), want), "%.100s", w.Body)
	}
}

func TestACallerPastItsShareIsRefusedUnread(t *testing.T) {
	s := newSite(t)
	s.opts.Budget = admission.New(admission.Options{Wait: time.Nanosecond})
	post := func(key string, body io.Reader) *httptest.ResponseRecorder {
		return s.do(http.MethodPost, body, "X-API-Key", key)
	}
	plain := s.next
	s.next = func(http.ResponseWriter, *http.Request) {
		s.next = plain
		second := bytes.NewReader(make([]byte, 1<<20))
		refused := post("writer", second)
		assert.Equal(t, http.StatusTooManyRequests, refused.Code)
		assert.Equal(t, "1", refused.Header().Get("Retry-After"))
		assert.Contains(t, refused.Body.String(), "96 MB of memory that one caller may take")
		assert.Equal(t, 1<<20, second.Len())

		assert.Equal(t, http.StatusOK, post("writer", strings.NewReader("{}")).Code, "its small requests go on")
		assert.Equal(t, http.StatusOK, post("other", bytes.NewReader(make([]byte, 1<<20))).Code)
	}
	require.Equal(t, http.StatusOK, post("writer", bytes.NewReader(make([]byte, 16<<20))).Code)
	assert.Zero(t, s.opts.Budget.Held())
}

func TestAWebSocketsHandshakeDoesNotProtectItsConnection(t *testing.T) {
	s := newSite(t)
	s.next = func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			conn, _, err := http.NewResponseController(w).Hijack()
			assert.NoError(t, err)
			defer conn.Close()
			_, _ = io.Copy(io.Discard, conn)
		}
	}
	server := httptest.NewUnstartedServer(middleware.New(s.opts).Wrap(s.next, refuse))
	server.Listener = admission.NewConnections(8).Limit(server.Config, server.Listener)
	server.Start()
	defer server.Close()
	for range 20 {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		require.NoError(t, err)
		defer conn.Close()
		_, _ = io.WriteString(conn, "GET / HTTP/1.1\r\nHost: a\r\nX-API-Key: key\r\nUpgrade: websocket\r\n\r\n")
	}
	answer, err := (&http.Client{Timeout: time.Minute}).Get(server.URL)
	require.NoError(t, err)
	assert.NoError(t, answer.Body.Close())
}

func TestAClientThatSendsAllBeforeItListensGetsItsRefusal(t *testing.T) {
	s := newSite(t)
	server := httptest.NewServer(middleware.New(s.opts).Wrap(s.next, refuse))
	defer server.Close()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()

	const size = 16 << 20
	_, err = fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: a\r\nX-API-Key: reader\r\nContent-Length: %d\r\n\r\n", size)
	require.NoError(t, err)
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	assert.Contains(t, string(text), "over 1 MB", "the answer is whole before any of the body is sent")
	_, err = conn.Write(make([]byte, size))
	assert.NoError(t, err)
}

// impatient lets every read deadline pass at once.
type impatient struct{ http.ResponseWriter }

func (w impatient) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w impatient) SetReadDeadline(time.Time) error {
	return http.NewResponseController(w.ResponseWriter).SetReadDeadline(time.Unix(1, 0))
}

func TestALateBodyIsNeverTakenForARequest(t *testing.T) {
	s := newSite(t)
	guarded, ended := middleware.New(s.opts).Wrap(s.next, refuse), make(chan struct{}, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() { ended <- struct{}{} }()
		guarded.ServeHTTP(impatient{w}, r)
	}))
	defer server.Close()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()

	const body = "GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"
	_, err = fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: a\r\nX-API-Key: wrong\r\nContent-Length: %d\r\n\r\n", len(body))
	require.NoError(t, err)
	answers := bufio.NewReader(conn)
	refusal, err := http.ReadResponse(answers, nil)
	require.NoError(t, err)
	require.NoError(t, refusal.Body.Close())
	<-ended
	_, _ = io.WriteString(conn, body)
	more, _ := io.ReadAll(answers)
	assert.Empty(t, string(more))
}
