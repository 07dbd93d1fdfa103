package redirect

import (
	"net/http"
	"strconv"
	"time"
)

// HSTS tells browsers, on every answer of next, to reach this host only by HTTPS for maxAge.
// With a maxAge of zero it returns next. Browsers ignore the header over plain HTTP, so it is
// sent without asking whether a proxy in front ended TLS.
func HSTS(maxAge time.Duration, next http.Handler) http.Handler {
	if maxAge <= 0 {
		return next
	}
	policy := []string{"max-age=" + strconv.FormatInt(int64(maxAge/time.Second), 10)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Strict-Transport-Security"] = policy
		next.ServeHTTP(w, r)
	})
}
