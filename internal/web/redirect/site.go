package redirect

import (
	"net/http"
	"strconv"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/link/domain"
)

// resolveSite finds the domain that the request is for. If that domain is unavailable or gone,
// it answers the request and reports false.
func (h *Handler) resolveSite(v *visit) bool {
	switch v.site = h.opts.Site(v.r.Host); {
	case v.site == nil:
		unavailablePage.serve(v.w, v.r)
		return false
	case h.gone(v.site):
		gonePage.serve(v.w, v.r)
		return false
	case v.site.Host == "":
		v.base = h.opts.BasePath
	}
	return true
}

// serveSite answers for what belongs to a domain, and to none of its links.
func (h *Handler) serveSite(v visit, path string) {
	switch path {
	case "/":
		h.serveRoot(v)
	case "/.well-known/apple-app-site-association":
		h.serveFile(v, v.site.AppleAppSiteAssociation)
	case "/.well-known/assetlinks.json":
		h.serveFile(v, v.site.AssetLinks)
	default:
		h.notFound(v)
	}
}

// serveOutside answers for a path that is not under the base path.
func (h *Handler) serveOutside(v visit) {
	switch path := v.r.URL.Path; {
	case path == v.base:
		h.serveRoot(v)
	case strings.HasPrefix(path, "/.well-known/"): // Phones ask at the root of the host.
		h.serveSite(v, path)
	default:
		h.notFound(v)
	}
}

func (h *Handler) serveRoot(v visit) {
	if !h.redirectSite(v, v.site.RootURL) {
		h.notFound(v)
	}
}

// serveFile never redirects, since Apple and Google take a file only from the domain itself.
func (h *Handler) serveFile(v visit, text string) {
	switch {
	case text == "" || h.suspended(v.site.Workspace):
		notFoundPage.serve(v.w, v.r)
	case !isRead(v.r):
		onlyGetPage.serve(v.w, v.r)
	default:
		page{status: http.StatusOK, body: []byte(text), header: http.Header{
			"Cache-Control":           {"public, max-age=300"},
			"Content-Length":          {strconv.Itoa(len(text))},
			"Content-Security-Policy": {"default-src 'none'; sandbox"},
			"Content-Type":            {"application/json"},
			"X-Content-Type-Options":  {"nosniff"},
		}}.serve(v.w, v.r)
	}
}

// notFound counts a guess, even where the domain redirects it.
func (h *Handler) notFound(v visit) {
	h.guessers.missed(h.opts.Client(v.r), v.now)
	// A program that asks for an image or a file must learn that there is none.
	path, inside := strings.CutPrefix(v.r.URL.Path, v.base)
	forProgram := !inside || strings.HasPrefix(path, qrPrefix) || strings.HasPrefix(path, "/.well-known/")
	if forProgram || !h.redirectSite(v, v.site.NotFoundURL) {
		notFoundPage.serve(v.w, v.r)
	}
}

// redirectSite sends the domain's redirect for its root or for unknown codes. It reports false if
// that does not apply.
func (h *Handler) redirectSite(v visit, to string) bool {
	if to == "" || !isRead(v.r) || h.suspended(v.site.Workspace) {
		return false
	}
	send(v.w, http.StatusFound, []string{to}, noStore)
	return true
}

func (h *Handler) suspended(workspace auth.WorkspaceID) bool {
	return h.opts.Suspended != nil && h.opts.Suspended(workspace)
}

func (h *Handler) deleted(workspace auth.WorkspaceID) bool {
	return h.opts.Deleted != nil && h.opts.Deleted(workspace)
}

// gone reports whether a branded domain was removed, or belongs to a deleted workspace.
func (h *Handler) gone(site *domain.Site) bool {
	return site.Removed || site.Host != "" && h.deleted(site.Workspace)
}
