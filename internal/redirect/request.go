package redirect

import (
	"net/http"
	"strings"
)

// purposeHeaders are where browsers say that nobody has asked to see the page yet.
var purposeHeaders = [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"}

// isClick reports whether the request means to reach the destination, and not only to look ahead.
func isClick(r *http.Request) bool {
	if r.Method == http.MethodHead || r.Method == http.MethodOptions {
		return false
	}
	for _, name := range purposeHeaders {
		for _, value := range r.Header[name] {
			value = strings.ToLower(value)
			if strings.Contains(value, "prefetch") || strings.Contains(value, "prerender") || strings.Contains(value, "preview") {
				return false
			}
		}
	}
	return true
}

func isRead(r *http.Request) bool {
	return r.Method == http.MethodGet || r.Method == http.MethodHead
}

// isCrossSite reports whether a browser says that another site's page made the request.
func isCrossSite(r *http.Request) bool {
	site := header(r, "Sec-Fetch-Site")
	return site == "cross-site" || site == "same-site"
}

// header is [http.Header.Get] for a name in canonical form, which Get would check each time.
func header(r *http.Request, name string) string {
	if values := r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}
