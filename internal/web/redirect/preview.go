package redirect

import (
	"net/http"
	"net/url"

	"hopline/internal/link"
	"hopline/internal/link/cache"
	"hopline/internal/link/destination"
)

// servePreview answers /{code}+ with where the link leads. It counts and spends no click.
func (h *Handler) servePreview(v visit, entry *cache.Entry, status link.Status) {
	switch {
	case !isRead(v.r):
		onlyGetPage.serve(v.w, v.r)
	case status == link.Active || entry.FallsBack(status):
		h.previewPage(v, &entry.Target, status).serve(v.w, v.r)
	default:
		h.serveFallback(v, &entry.Target, status)
	}
}

// preview is what the page shows of a link, as the template reads it.
type preview struct {
	// Destination is empty when it is secret. It is shown as text and not as a link, so that the
	// visitor goes on through the short link, where the visit is checked and counted.
	Destination string
	Open, QR    string
}

func (h *Handler) previewPage(v visit, target *link.Target, status link.Status) page {
	shown := preview{
		Destination: h.visibleDestination(v, target, status),
		Open:        (&url.URL{Path: v.base + "/" + v.code, RawQuery: v.query()}).String(),
		QR:          (&url.URL{Path: v.base + qrPrefix + v.code, RawQuery: "format=svg"}).String(),
	}
	var text []string
	if target.Caution {
		text = append(text, "Take care: this link is waiting to be reviewed.")
	}
	switch {
	case shown.Destination == "" && target.Protected():
		text = append(text, "It needs a password, so its destination is not shown.")
	case shown.Destination == "":
		text = append(text, "It can be opened only a limited number of times, so its destination is not shown.")
	case status != link.Active:
		text = append(text, "It has ended, and its owner has named another page in its place.")
	case target.Extras != nil && target.Extras.Varies():
		text = append(text, "Other visitors, or you at another time, may be sent elsewhere.")
	}
	if host := destination.HostOf(shown.Destination); host != "" {
		text = append(text, "It leads to "+host+":") // In punycode, which unmasks a look-alike.
	} else if shown.Destination != "" {
		text = append(text, "It opens another app, with this address:")
	}
	return render(http.StatusOK, pageData{
		Label: "Link preview", Title: h.opts.ShortURL(v.site.Host, v.code), Warning: target.Caution,
		Text: text, Preview: &shown, Notes: []note{v.reportNote()},
	})
}
