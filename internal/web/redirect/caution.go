package redirect

import (
	"net/http"

	"hopline/internal/link"
	"hopline/internal/link/destination"
)

// needsCaution reports whether the request may be a person's who has not seen the caution page.
// A program's POST is let through, since a report alone must not break a link. A form on another
// site is not, or it could press Continue for its visitor.
func needsCaution(r *http.Request) bool { return isRead(r) || isCrossSite(r) }

// serveCaution shows a warning with a Continue button for a link that is under review.
func (h *Handler) serveCaution(v visit, target *link.Target, status link.Status) {
	text := []string{"It is waiting to be reviewed, and may be harmless. Go on only if you trust whoever sent it, and be wary of giving a password or payment details."}
	if target.Capped && status == link.Active {
		text = append(text, cappedNotice)
	}
	to := h.visibleDestination(v, target, status)
	if host := destination.HostOf(to); host != "" {
		text = append(text, "It leads to "+host+".") // In punycode, which unmasks a look-alike.
	} else if to != "" {
		text = append(text, "It opens another app, with a "+destination.Scheme(to)+": address.")
	}
	render(http.StatusOK, pageData{
		Label:   "Caution",
		Title:   "Take care with this link",
		Warning: true,
		Text:    text,
		Button:  "Continue",
		Action:  v.continueAction(),
		Notes:   []note{v.reportNote()},
	}).serve(v.w, v.r)
}
