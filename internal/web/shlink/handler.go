// Package shlink serves Shlink's REST API under /rest, so that Shlink's web client and apps work with Hopline.
//
// Its handlers only convert, and the services that they call validate and authorise. What Hopline does not
// keep is an empty value, and what it does not do is an error. An edit changes only the fields that differ
// from what the client was shown, so it leaves alone all that Shlink has no name for. No cookie is read,
// which makes it safe for the pages of any origin to call.
package shlink

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/link/domain"
	"hopline/internal/link/service"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// version is the release of Shlink whose API this is. Clients choose their features by it.
const version = "5.0.0"

// Options are what the API depends on. All are required.
type Options struct {
	// Base is the base URL, whose path has no slash at its end.
	Base      *url.URL
	Guard     *middleware.Guard
	Links     *service.Service
	Analytics *stats.Analytics
	Domains   *domain.Store
}

type api struct{ Options }

type request struct {
	ctx    context.Context
	caller auth.Caller
	// name is the code, tag or domain in the path.
	name        string
	query, body *input
}

// text is an answer in plain text. Any other answer is sent as JSON, and nil as 204.
type text string

// New returns the API behind its guard. It takes requests with their whole path.
func New(opts Options) http.Handler {
	a, guard := &api{opts}, opts.Guard.ForAnyOrigin()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.RawQuery
		route, name, allowed := find(r, opts.Base.Path)
		switch {
		case route == nil:
		case route.path == healthPath:
			r = middleware.WithKey(r, "") // Clients send their key here too, also to a custom domain.
		case route.path == shortenPath && r.URL.Query().Has("apiKey"):
			r = middleware.WithKey(r, r.URL.Query().Get("apiKey"))
		}
		w.Header().Set("Referrer-Policy", "no-referrer")
		guard.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case route != nil:
				a.serve(w, r, route, name, query)
			case len(allowed) > 0:
				w.Header().Set("Allow", strings.Join(allowed, ", "))
				newProblem(http.StatusMethodNotAllowed, "method-not-allowed", "Hopline takes only %s on this path.", strings.Join(allowed, ", ")).write(w)
			default:
				newProblem(http.StatusNotFound, "not-found", "Shlink's API has no such route. Its paths begin with %s/rest/v3/.", opts.Base.Path).write(w)
			}
		}), refuse).ServeHTTP(w, r)
	})
}

// Elsewhere answers a call on a custom domain, which serves no API. As a visit it could be sent on to
// the domain's page for unknown codes, and clients take their key along when they follow a redirect.
func Elsewhere(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Referrer-Policy", "no-referrer")
	newProblem(http.StatusNotFound, "not-found", "A custom domain has no API. Give your client Hopline's base URL.").write(w)
}

func (a *api) serve(w http.ResponseWriter, r *http.Request, route *route, name, query string) {
	middleware.NameCall(r.Context(), route.String())
	call := &request{caller: auth.From(r.Context()), name: name}
	if call.caller.Unknown() && route.path != healthPath {
		newProblem(http.StatusUnauthorized, "missing-authentication", "Send an API key in the header X-Api-Key.").write(w)
		return
	}
	var refusal *middleware.Refusal
	if call.query, refusal = parseQuery(query); refusal == nil && r.Method != http.MethodGet && r.Method != http.MethodDelete {
		call.body, refusal = readBody(r)
	}
	if refusal != nil {
		refuse(w, r, refusal)
		return
	}

	var answer any
	err := middleware.Call(r.Context(), route.work, func(ctx context.Context) (err error) {
		call.ctx = ctx
		answer, err = route.serve(a, call)
		return err
	})
	switch plain, isText := answer.(text); {
	case err != nil:
		explain(r.Context(), err).write(w)
	case answer == nil:
		w.WriteHeader(http.StatusNoContent)
	case isText:
		middleware.Write(w, http.StatusOK, "text/plain; charset=utf-8", []byte(plain))
	default:
		middleware.Write(w, http.StatusOK, "application/json", middleware.JSON(answer))
	}
}

type object = map[string]any

func (a *api) health(*request) (any, error) {
	return object{"status": "pass", "version": version, "links": object{"about": a.Base.String(), "project": a.Base.String()}}, nil
}

func (*api) mercure(*request) (any, error) {
	return nil, newProblem(http.StatusNotImplemented, "mercure-not-configured", "Hopline has no Mercure hub. Reload to see new visits.")
}

// isNotFound reports whether the thing that the request names does not exist.
func isNotFound(err error) bool { return fault.CodeOf(err) == fault.NotFound }
