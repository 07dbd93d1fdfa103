package redirect

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"hopline/internal/link"
)

// permanentSeconds is how long a browser may cache a 301 or 308. By default it would do so for
// ever, and no edit or block would reach it.
const permanentSeconds = 90

// afterForm is the status that makes a browser GET the destination, and not send it the form.
const afterForm = http.StatusSeeOther

// Header values are made once and shared by all responses.
var (
	// noStore says private too, since some CDNs keep an answer that says only no-store.
	noStore = []string{"private, no-store"}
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
	case !isPermanent(target.Redirect):
		return maxAge[0]
	case target.ExpiresAt.IsZero():
		return maxAge[permanentSeconds]
	default:
		return maxAge[min(target.ExpiresAt.Sub(now)/time.Second, permanentSeconds)]
	}
}

// cdnHeaders holds the Cache-Control values that let a CDN cache the redirect of a plain link. The
// zero value allows no caching by a CDN.
type cdnHeaders struct {
	// longest is the longest time for which either value allows caching.
	longest              time.Duration
	temporary, permanent []string
	// defaultHost is the base URL's host, with its port if it has one.
	defaultHost string
}

func newCDNHeaders(sharedMaxAge time.Duration, defaultHost string) cdnHeaders {
	if sharedMaxAge < time.Second {
		return cdnHeaders{}
	}
	value := func(browserSeconds int) []string {
		return []string{fmt.Sprintf("public, max-age=%d, s-maxage=%d", browserSeconds, sharedMaxAge/time.Second)}
	}
	return cdnHeaders{
		longest: max(sharedMaxAge, permanentSeconds*time.Second), temporary: value(0), permanent: value(permanentSeconds), defaultHost: defaultHost,
	}
}

// cacheControl lets a CDN cache only the response for the exact short URL, since that is the only
// URL that an edit purges.
func (s *cdnHeaders) cacheControl(v visit, target *link.Target) []string {
	switch {
	case s.longest == 0, !isRead(v.r), v.r.Host != cmp.Or(v.site.Host, s.defaultHost),
		v.r.URL.RawQuery != "", v.r.URL.ForceQuery, v.r.URL.RawPath != "", v.r.URL.Path[len(v.base)+1:] != v.code,
		!target.ExpiresAt.IsZero() && target.ExpiresAt.Sub(v.now) < s.longest:
		return cacheControl(target, v.now)
	case isPermanent(target.Redirect):
		return s.permanent
	default:
		return s.temporary
	}
}

func isPermanent(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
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
