package redirect_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/web/redirect"
)

func TestHSTSIsSentOnlyWithAMaxAge(t *testing.T) {
	t.Parallel()
	for maxAge, want := range map[time.Duration]string{0: "", 24 * time.Hour: "max-age=86400"} {
		w := httptest.NewRecorder()
		redirect.HSTS(maxAge, http.HandlerFunc(redirect.Unavailable)).ServeHTTP(w, request(http.MethodGet, "/x"))
		assertPage(t, w, http.StatusServiceUnavailable)
		assert.Equal(t, want, w.Header().Get("Strict-Transport-Security"))
	}
}
