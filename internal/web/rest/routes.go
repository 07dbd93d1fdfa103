package rest

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/sliceutil"
)

const (
	prefix      = "/api/v1"
	importsPath = "/imports"
	specPath    = "/openapi.json"
)

type route struct {
	method, path string
	serve        func(*api, *request) (reply, error)
	work         admission.Work
}

const small, large = admission.SmallCall, admission.LargeCall

var routes = []route{
	{http.MethodPost, "/links", (*api).createLink, small},
	{http.MethodPost, "/links/bulk", (*api).createLinks, large},
	{http.MethodPost, "/links/upsert", (*api).upsertLink, small},
	{http.MethodPost, "/links/bulk/upsert", (*api).upsertLinks, large},
	{http.MethodGet, "/links", (*api).listLinks, large},
	{http.MethodGet, "/links/{code}", (*api).getLink, small},
	{http.MethodPatch, "/links/{code}", (*api).updateLink, small},
	{http.MethodDelete, "/links/{code}", (*api).deleteLink, small},
	{http.MethodPost, "/links/{code}/move", (*api).moveLink, small},
	{http.MethodGet, "/links/{code}/stats", (*api).linkStats, large},
	{http.MethodPost, "/conversions", (*api).recordConversion, small},

	{http.MethodGet, "/clicks", (*api).listClicks, large},
	{http.MethodGet, "/stats", (*api).workspaceStats, large},
	{http.MethodGet, "/stats/top-links", (*api).topLinks, large},

	{http.MethodGet, "/tags", (*api).listTags, large},
	{http.MethodPatch, "/tags/{tag}", (*api).renameTag, large},
	{http.MethodDelete, "/tags/{tag}", (*api).removeTag, large},
	{http.MethodGet, "/tag-change", (*api).runningTagChange, small},

	{http.MethodPost, "/webhooks", (*api).createWebhook, small},
	{http.MethodGet, "/webhooks", (*api).listWebhooks, large},
	{http.MethodGet, "/webhooks/{id}", (*api).getWebhook, small},
	{http.MethodPatch, "/webhooks/{id}", (*api).updateWebhook, small},
	{http.MethodDelete, "/webhooks/{id}", (*api).deleteWebhook, small},
	{http.MethodPost, "/webhooks/{id}/take-over", (*api).takeOverWebhook, small},
	{http.MethodPost, "/webhooks/{id}/rotate-secret", (*api).rotateWebhookSecret, small},
	{http.MethodPost, "/webhooks/{id}/test", (*api).testWebhook, small},
	{http.MethodGet, "/webhooks/{id}/deliveries", (*api).listDeliveries, large},
	{http.MethodPost, "/deliveries/{id}/replay", (*api).replayDelivery, small},

	{http.MethodGet, "/trash", (*api).listTrash, large},
	{http.MethodPost, "/trash/{code}/recover", (*api).recoverLink, small},
	{http.MethodDelete, "/trash/{code}", (*api).eraseLink, small},

	{http.MethodPost, "/shorten", (*api).shorten, small},
	{http.MethodGet, "/urls/{code}/info", (*api).linkInfo, small},
	{http.MethodDelete, "/urls/{code}", (*api).deleteLink, small},

	{http.MethodGet, "/analytics/{code}/summary", (*api).summary, large},
	{http.MethodGet, "/analytics/{code}/timeline", (*api).timeline, large},
	{http.MethodGet, "/analytics/{code}/referrers", (*api).referrers, large},
	{http.MethodGet, "/analytics/{code}/devices", (*api).devices, large},

	{http.MethodPost, importsPath, (*api).uploadImport, small},
	{http.MethodGet, importsPath, (*api).listImports, large},
	{http.MethodGet, "/imports/{id}", (*api).getImport, small},
	{http.MethodDelete, "/imports/{id}", (*api).deleteImport, large},
	{http.MethodPost, "/imports/{id}/start", (*api).startImport, small},
	{http.MethodPost, "/imports/{id}/cancel", (*api).cancelImport, small},
	{http.MethodGet, "/imports/{id}/problems", (*api).importProblems, large},
	{http.MethodGet, "/imports/{id}/result", (*api).importResult, small},
	{http.MethodGet, "/imports/{id}/errors", (*api).importErrors, small},

	{http.MethodGet, "/exports/links", (*api).exportLinks, small},
	{http.MethodGet, "/exports/clicks", (*api).exportClicks, small},
	{http.MethodGet, "/exports/conversions", (*api).exportConversions, small},
	{http.MethodGet, "/exports/stats", (*api).exportStats, small},

	{http.MethodGet, specPath, (*api).openAPI, small},
}

// bodiless has the last segments of the paths whose POST takes no body.
var bodiless = []string{"cancel", "recover", "replay", "take-over", "test"}

func (r *route) takesFile() bool { return r.method == http.MethodPost && r.path == importsPath }

func (r *route) takesJSON() bool {
	return r.method == http.MethodPatch || r.method == http.MethodPost && !r.takesFile() && !slices.Contains(bodiless, path.Base(r.path))
}

// Routes lists every route, in the form "GET /api/v1/links/{code}".
func Routes() []string {
	return sliceutil.Map(routes, func(r route) string { return r.method + " " + prefix + r.path })
}

// find returns the request's route and the code in its path. When there is no route, allowed
// has the methods that the path does take.
//
// An [http.ServeMux] would answer some paths with a redirect, and its refusals in plain text.
func find(r *http.Request, basePath string) (found *route, code string, allowed []string) {
	method, given := r.Method, segments(r.URL)
	if method == http.MethodHead {
		method = http.MethodGet
	}
	root := strings.Split(basePath+prefix, "/")
	if len(given) < len(root) || !slices.Equal(given[:len(root)], root) {
		return nil, "", nil
	}
	for i := range routes {
		code, ok := routes[i].match(given[len(root):])
		switch {
		case !ok:
		case routes[i].method == method:
			return &routes[i], code, nil
		case routes[i].method == http.MethodGet:
			allowed = append(allowed, http.MethodGet, http.MethodHead)
		default:
			allowed = append(allowed, routes[i].method)
		}
	}
	return nil, "", allowed
}

func (r *route) match(given []string) (code string, ok bool) {
	ok = slices.EqualFunc(strings.Split(r.path[1:], "/"), given, func(want, got string) bool {
		if strings.HasPrefix(want, "{") {
			code = got
			return got != ""
		}
		return want == got
	})
	return code, ok
}

// segments splits the path before decoding it, so that %2F stays inside a code.
func segments(u *url.URL) []string {
	// EscapedPath disregards RawPath when a client has left some other character unencoded.
	raw := u.RawPath
	if raw == "" {
		raw = u.EscapedPath()
	}
	parts := strings.Split(strings.TrimSuffix(raw, "/"), "/")
	for i, part := range parts {
		// The server has refused a path that does not decode.
		parts[i], _ = url.PathUnescape(part)
	}
	return parts
}
