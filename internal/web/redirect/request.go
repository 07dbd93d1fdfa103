package redirect

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"hopline/internal/link/domain"
	"hopline/internal/link/shortcode"
	"hopline/internal/visitor"
)

// continueQuery is added to the query by a page's button. It tells that POST apart from one that a
// 307 or 308 link must pass on.
const continueQuery = "hopline-continue"

// visit is one request.
type visit struct {
	w    http.ResponseWriter
	r    *http.Request
	now  time.Time
	site *domain.Site
	// base is the path before the code, and code is spelled as the link has it.
	base, code string
	// rest is the path to forward, and attached the parameters that follow the code after an "&". Both are percent-encoded.
	rest, attached string
	// preview means that a plus sign follows the code.
	preview bool
}

// rawPath returns the path after the base, as it was sent.
func (v visit) rawPath() string {
	// EscapedPath alone would encode some paths anew, and turn their %2F into a slash.
	_, path := shortcode.CutSegments(cmp.Or(v.r.URL.RawPath, v.r.URL.EscapedPath()), strings.Count(v.base, "/")+1)
	return path
}

// query returns the parameters that the visitor came with, as a raw query.
func (v visit) query() string {
	own := v.ownQuery()
	if v.attached == "" || own == "" {
		return cmp.Or(own, v.attached)
	}
	return v.attached + "&" + own
}

// ownQuery returns the URL's raw query, before any page added to it.
func (v visit) ownQuery() string {
	if v.r.URL.RawQuery == continueQuery {
		return ""
	}
	return strings.TrimSuffix(v.r.URL.RawQuery, "&"+continueQuery)
}

// continueAction is where a page's button posts. It keeps the path and the query, which rules, forwarding
// and the count of scans need.
func (v visit) continueAction() string {
	if query := v.ownQuery(); query != "" {
		return "?" + query + "&" + continueQuery
	}
	return "?" + continueQuery
}

func isContinue(r *http.Request) bool {
	return r.Method == http.MethodPost && (r.URL.RawQuery == continueQuery || strings.HasSuffix(r.URL.RawQuery, "&"+continueQuery))
}

// purposeHeaders are the headers in which browsers mark a prefetch or a preview.
var purposeHeaders = [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"}

// isClick reports whether the request is a real visit, and not a HEAD, an OPTIONS or a prefetch.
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

func isBare(r *http.Request) bool { return visitor.IsBare(header(r, "Accept-Language")) }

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
