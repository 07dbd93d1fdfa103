package gate_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/admission"
)

func TestABodyIsWeighedBeforeItIsDecoded(t *testing.T) {
	s := newSite(t)
	s.edge = echo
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
	plain := s.edge
	s.edge = func(http.ResponseWriter, *http.Request) {
		s.edge = plain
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
