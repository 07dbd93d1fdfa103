package redirect

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/fault"
	"hopline/internal/web/qr"
)

const (
	qrPrefix = "/qr/"
	// An image holds only the short URL, so no edit can outdate it.
	qrCacheControl = "public, max-age=86400"
	qrPolicy       = "default-src 'none'; img-src data:; sandbox"

	// renderSlots is how many images a server draws at once, so that drawing cannot starve redirects.
	renderSlots = 2
	renderWait  = 2 * time.Second
)

var errNoRenderSlot = errors.New("more QR codes are asked for than the server can draw")

// serveQR answers /qr/{code}. A link that has not started has an image, since posters are printed
// before a campaign, and so has one that has ended, since it can be reopened.
func (h *Handler) serveQR(v visit, path string) {
	code, isCode := shortcode.FromPath(path)
	if !isCode {
		h.notFound(v)
		return
	}
	if !isRead(v.r) {
		onlyGetPage.serve(v.w, v.r)
		return
	}
	style, err := qr.ParseStyle(v.r.URL.Query(), h.opts.Logo)
	if err != nil {
		h.refuseQR(v, err)
		return
	}
	// The dashboard may load images only from its own origin, so the default domain draws for the others too.
	if host := v.r.URL.Query().Get("domain"); host != "" && v.site.Host == "" && !h.isDefault(host) {
		switch named := h.opts.Site(host); {
		case named == nil || named.Host == "":
			h.notFound(v)
			return
		case h.gone(named):
			gonePage.serve(v.w, v.r)
			return
		default:
			v.site = named
		}
	}
	switch entry, status := h.find(&v, link.Spellings(v.site.Host, shortcode.Reading{Code: code})); {
	case entry == nil:
	case status == link.Deleted || status == link.Blocked:
		h.serveFallback(v, &entry.Target, status)
	default:
		h.sendQR(v, style)
	}
}

// isDefault reports whether a host is the base URL's, with its port or without.
func (h *Handler) isDefault(host string) bool {
	return strings.EqualFold(host, h.base.Host) || strings.EqualFold(host, h.base.Hostname())
}

func (h *Handler) sendQR(v visit, style qr.Style) {
	text := h.opts.ShortURL(v.site.Host, v.code) + "?" + routing.ScanMarker
	tag := qr.ETag(text, style)
	known := strings.Contains(header(v.r, "If-None-Match"), tag)
	var image []byte
	if !known {
		var err error
		if image, err = h.draw(v.r.Context(), text, style); err != nil {
			h.refuseQR(v, err)
			return
		}
	}

	head := v.w.Header()
	head.Set("ETag", tag)
	head.Set("Cache-Control", qrCacheControl)
	head.Set("Access-Control-Allow-Origin", "*") // So that a page can draw it on a canvas.
	if known {
		v.w.WriteHeader(http.StatusNotModified)
		return
	}
	page{status: http.StatusOK, body: image, header: http.Header{
		"Content-Length":          {strconv.Itoa(len(image))},
		"Content-Security-Policy": {qrPolicy},
		"Content-Type":            {style.ContentType()},
		"X-Content-Type-Options":  {"nosniff"},
	}}.serve(v.w, v.r)
}

func (h *Handler) draw(ctx context.Context, text string, style qr.Style) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, renderWait)
	defer cancel()
	select {
	case h.renderSlots <- struct{}{}:
		defer func() { <-h.renderSlots }()
		return qr.Draw(text, style)
	case <-ctx.Done():
		return nil, errNoRenderSlot
	}
}

func (h *Handler) refuseQR(v visit, err error) {
	problems := fault.All(err)
	if len(problems) == 0 {
		h.fail(v, err)
		return
	}
	data := pageData{Label: "400 · Bad request", Title: "This QR code cannot be drawn"}
	for _, problem := range problems {
		data.Text = append(data.Text, problem.Message)
	}
	render(http.StatusBadRequest, data).serve(v.w, v.r)
}
