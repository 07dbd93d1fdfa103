package redirect

import (
	"net/http"
	"strconv"
	"time"

	"hopline/internal/link"
)

// permanentSeconds is how long a browser may keep a 301 or 308. Left to itself it would keep one
// for ever, and no edit or block would reach it.
const permanentSeconds = 90

// Header values are made once and shared by all responses.
var (
	noStore = []string{"no-store"}
	// maxAge is indexed by seconds.
	maxAge = func() (values [permanentSeconds + 1][]string) {
		for seconds := range values {
			values[seconds] = []string{"private, max-age=" + strconv.Itoa(seconds)}
		}
		return values
	}()
)

// cacheControl returns the header for a redirect by an active link with no cap.
func cacheControl(target *link.Target, now time.Time) []string {
	switch {
	case target.Redirect != http.StatusMovedPermanently && target.Redirect != http.StatusPermanentRedirect:
		return maxAge[0]
	case target.ExpiresAt.IsZero():
		return maxAge[permanentSeconds]
	default:
		return maxAge[min(target.ExpiresAt.Sub(now)/time.Second, permanentSeconds)]
	}
}

// keepsMethod reports whether a client repeats its method and body after that redirect.
func keepsMethod(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

// send writes a redirect with no body. [http.Redirect] would add one, and rewrite the URL.
func send(w http.ResponseWriter, status int, location, cacheControl []string) {
	header := w.Header()
	header["Location"] = location
	header["Cache-Control"] = cacheControl
	w.WriteHeader(status)
}
