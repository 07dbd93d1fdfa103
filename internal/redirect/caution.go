package redirect

import (
	"net/http"
	"net/url"

	"hopline/internal/destination"
	"hopline/internal/link"
)

// continueQuery tells the caution page's button from a POST that a 307 or 308 link is to pass on.
const continueQuery = "hopline-continue"

func isContinue(r *http.Request) bool {
	return r.Method == http.MethodPost && r.URL.RawQuery == continueQuery
}

// needsCaution reports whether the request may be a person's who has not seen the caution page.
// A program's POST is let through, since a report alone must not break a link. A form on another
// site is not, or it could press Continue for its visitor.
func needsCaution(r *http.Request) bool { return isRead(r) || isCrossSite(r) }

// caution asks the visitor before a link under review leads to that URL.
func (h *Handler) caution(v visit, target *link.Target, to string) {
	text := []string{"It is waiting to be reviewed, and may be harmless. Go on only if you trust whoever sent it, and be wary of giving a password or payment details."}
	if target.Capped {
		text = append(text, "It can be opened only a limited number of times. Continuing uses one of them.")
	} else if parsed, err := destination.Parse(to); err == nil {
		text = append(text, "It leads to "+parsed.Host+".") // In punycode, which unmasks a look-alike.
	}
	report := url.URL{Path: h.opts.BasePath + reportPath, RawQuery: url.Values{"link": {v.code}}.Encode()}
	render(http.StatusOK, wording{
		Label:   "Caution",
		Title:   "Take care with this link",
		Warning: true,
		Text:    text,
		Button:  "Continue",
		Action:  "?" + continueQuery,
		Notes:   []note{{"Does it look like a scam?", "Report this link", report.String()}},
	}).serve(v.w, v.r)
}
