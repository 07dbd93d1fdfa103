package redirect

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // The pages are part of the binary.
	"encoding/base64"
	"html/template"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hopline/internal/link/bundle"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	styleFile string

	style        = newInline(styleFile)
	pageTemplate = template.Must(template.New("page").Parse(layout))
)

// briefRetry is the Retry-After of a temporary failure.
const briefRetry = 5 * time.Second

// inline is a style or script inside a page, with the hash source that allows it in a
// Content-Security-Policy.
type inline struct{ text, source string }

func newInline(file string) inline {
	// Browsers hash it after turning CRLF into LF, and a checkout may have either.
	text := strings.ReplaceAll(file, "\r\n", "\n")
	hash := sha256.Sum256([]byte(text))
	return inline{text: text, source: "'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"}
}

// These pages hold nothing of the link or the request, so each is rendered once.
var (
	notFoundPage = render(http.StatusNotFound, pageData{
		Label: "404 · Not found",
		Title: "There is no link here",
		Text: []string{
			"Check that the address is complete. In a random code, capital and small letters count as different.",
			"If it is right, the link may not have started yet.",
		},
	})
	gonePage = render(http.StatusGone, pageData{
		Label: "410 · Gone",
		Title: "This link has ended",
		Text: []string{
			"It has expired, been used up, or been turned off by its owner.",
			"Whoever shared it with you may have a newer one.",
		},
	})
	tooManyPage = render(http.StatusTooManyRequests, pageData{
		Label: "429 · Too many requests",
		Title: "Please try again shortly",
		Text:  []string{"Too many links that do not exist have been asked for from your network. Keep the link and reload this page in a moment."},
	}).retryAfter(briefRetry)
	unavailablePage = render(http.StatusServiceUnavailable, pageData{
		Label: "503 · Unavailable",
		Title: "Please try again shortly",
		Text:  []string{"This link cannot be looked up just now. The trouble is on our side, so keep the link and reload this page in a moment."},
	}).retryAfter(briefRetry)
	continuePage = render(http.StatusOK, pageData{
		Label:  "Limited link",
		Title:  "Open this link?",
		Text:   []string{cappedNotice},
		Button: "Continue",
	})
	wrongMethodPage = render(http.StatusMethodNotAllowed, pageData{
		Label: "405 · Method not allowed",
		Title: "This link cannot take that request",
		Text:  []string{"Open its address in a browser, or request it with GET."},
	})
	onlyGetPage     = wrongMethodPage.with("Allow", "GET, HEAD")
	onlyGetPostPage = wrongMethodPage.with("Allow", "GET, HEAD, POST")
)

// Unavailable answers with the page that a failed lookup gets.
func Unavailable(w http.ResponseWriter, r *http.Request) { unavailablePage.serve(w, r) }

// pageData is the input of the page template.
type pageData struct {
	Label   string
	Title   string
	Text    []string
	Warning bool
	// Button, if set, labels a button that posts to the page's own address, with Action if that is set.
	Button, Action string
	// Password puts a field for one before the button, and Problem says what was wrong with the last.
	Password bool
	Problem  string
	// A page has at most one of these.
	Form    *reportForm
	Card    *socialCard
	App     *appLinks
	Preview *preview
	Entries []bundle.Entry
	// Notes are the small print.
	Notes []note
}

// policy returns the Content-Security-Policy that allows what the page holds, and no more.
func (d pageData) policy() string {
	policy := "default-src 'none'; style-src " + style.source + "; base-uri 'none'; frame-ancestors 'none'; img-src data:"
	if d.Preview != nil {
		policy += " 'self'"
	}
	if d.App != nil {
		policy += "; script-src " + appScript.source
	}
	switch {
	case d.Form != nil:
		policy += "; form-action 'self'"
	case d.Button == "":
		// Browsers apply form-action to the redirect that answers a button, which may lead anywhere.
		policy += "; form-action 'none'"
	}
	return policy
}

// note is a sentence that may end in a link.
type note struct{ Text, Link, Href string }

// page is a finished response.
type page struct {
	status int
	header http.Header
	body   []byte
}

func render(status int, data pageData) page {
	var body bytes.Buffer
	err := pageTemplate.Execute(&body, struct {
		pageData
		Style template.CSS
	}{data, template.CSS(style.text)})
	if err != nil {
		panic(err) // The template and the shape of its data are fixed at build time.
	}

	return page{status: status, body: body.Bytes(), header: http.Header{
		"Cache-Control":           noStore,
		"Content-Length":          {strconv.Itoa(body.Len())},
		"Content-Security-Policy": {data.policy()},
		"Content-Type":            {"text/html; charset=utf-8"},
		// Otherwise Continue would name the short link as its own referrer.
		"Referrer-Policy":        {"no-referrer"},
		"X-Content-Type-Options": {"nosniff"},
		"X-Robots-Tag":           {"noindex, nofollow"},
	}}
}

// with returns a copy of p that has one more header.
func (p page) with(name, value string) page {
	p.header = maps.Clone(p.header)
	p.header[name] = []string{value}
	return p
}

func (p page) retryAfter(wait time.Duration) page {
	seconds := max(1, (wait+time.Second-1)/time.Second)
	return p.with("Retry-After", strconv.Itoa(int(seconds)))
}

func (p page) serve(w http.ResponseWriter, r *http.Request) {
	maps.Copy(w.Header(), p.header)
	w.WriteHeader(p.status)
	if r.Method != http.MethodHead {
		_, _ = w.Write(p.body) // A visitor who has left needs no answer.
	}
}
