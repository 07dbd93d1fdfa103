// Package rest serves the REST API under /api/v1, and the OpenAPI file that describes it.
//
// Its handlers only convert, and the services that they call validate and authorise. Every error is
// an RFC 9457 problem with a code, and the text of an internal one goes only to the log. A name
// that the API does not know is refused, never ignored. With MongoDB down or frozen, a request is
// answered 503 within 5 seconds. Files are streamed in both directions, and a download that fails
// midway breaks its connection.
package rest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/conversion"
	"hopline/internal/click/stats"
	"hopline/internal/integration/exporter"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/link/service"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// Options are what the API depends on. All but BasePath are required.
type Options struct {
	// BasePath is the base URL's path, with no slash at its end.
	BasePath    string
	Guard       *middleware.Guard
	Links       *service.Service
	Analytics   *stats.Analytics
	Conversions *conversion.Service
	Imports     *importer.Service
	Exports     *exporter.Service
	Webhooks    *webhook.Store
	// Founded returns when the caller's workspace was made.
	Founded func(context.Context, auth.Caller) (time.Time, error)
	Now     func() time.Time
}

type api struct{ Options }

// New returns the API behind its guard. It takes requests with their whole path.
func New(opts Options) http.Handler {
	a := &api{opts}
	calls, uploads := opts.Guard.Wrap(a, refuse), opts.Guard.WrapUpload(http.HandlerFunc(a.serveUpload), refuse)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if route, _, _ := find(r, opts.BasePath); route != nil && route.takesFile() {
			uploads.ServeHTTP(w, r)
		} else {
			calls.ServeHTTP(w, r)
		}
	})
}

// Unavailable answers a request to the API that cannot be served for now.
func Unavailable(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Retry-After", "2")
	refuse(w, r, &middleware.Refusal{Status: http.StatusServiceUnavailable, Cause: middleware.ErrUnavailable})
}

type request struct {
	*http.Request
	route  *route
	caller auth.Caller
	// code is the code, id or tag in the path.
	code  string
	query *query
	// body is valid JSON, or empty for a method that takes none.
	body []byte
}

type reply struct {
	status   int
	location string
	etag     string
	body     any
	// file, if set, is sent in place of the other fields.
	file *download
}

func ok(body any) reply { return reply{status: http.StatusOK, body: body} }

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route, code, allowed := find(r, a.BasePath)
	switch {
	case len(allowed) > 0:
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		refuse(w, r, middleware.Refuse(http.StatusMethodNotAllowed, fault.BadRequest, "Use %s on this path.", oneOf(allowed)))
		return
	case route == nil:
		refuse(w, r, middleware.Refuse(http.StatusNotFound, fault.NotFound,
			"There is no such route; %s lists them. Write a slash inside a code as %%2F.", a.BasePath+prefix+specPath))
		return
	}
	middleware.NameCall(r.Context(), route.method+" "+prefix+route.path)
	call, refusal := receive(r, route, code)
	if refusal != nil {
		refuse(w, r, refusal)
		return
	}

	answer, err := a.run(call)
	if err != nil {
		explain(call, err).write(w)
		return
	}
	if answer.file != nil {
		answer.file.send(w, call)
		return
	}
	if answer.location != "" {
		w.Header().Set("Location", answer.location)
	}
	if answer.etag != "" {
		w.Header().Set("ETag", answer.etag)
	}
	write(w, answer.status, "application/json", answer.body)
}

// receive refuses a request that is malformed or has no credential. The 401 comes before the input
// is checked. Scopes are checked later, by the service.
func receive(r *http.Request, route *route, code string) (*request, *middleware.Refusal) {
	call := &request{Request: r, route: route, caller: auth.From(r.Context()), code: code}
	if call.caller.Unknown() && route.path != specPath {
		return nil, middleware.Refuse(http.StatusUnauthorized, fault.Unauthenticated, "Send an API key as `Authorization: Bearer <key>`.")
	}
	var refusal *middleware.Refusal
	if call.query, refusal = parseQuery(r.URL.RawQuery); refusal != nil {
		return nil, refusal
	}
	if route.takesJSON() {
		call.body, refusal = readBody(r)
	}
	return call, refusal
}

// readBody says where the text is wrong and never what it holds, which may be a secret.
func readBody(r *http.Request) ([]byte, *middleware.Refusal) {
	body, refusal := middleware.ReadJSON(r)
	if refusal != nil || json.Valid(body) {
		return body, refusal
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(any))); ok && syntax.Offset > 0 {
		return nil, middleware.BadRequest("The request body is not valid JSON: see byte %d.", syntax.Offset)
	}
	return nil, middleware.BadRequest("The request has no body. Send a JSON object.")
}

// run starts the deadline once the body is in, so that a slow client does not use it up.
// A file has no such deadline, in either direction.
func (a *api) run(r *request) (answer reply, err error) {
	serve := func() (err error) {
		answer, err = r.route.serve(a, r)
		return err
	}
	if r.route.takesFile() {
		err = middleware.Safely(serve)
		return answer, err
	}
	unbounded := r.Request
	defer func() { r.Request = unbounded }()
	err = middleware.Call(r.Context(), r.route.work, func(ctx context.Context) error {
		r.Request = r.WithContext(ctx)
		return serve()
	})
	return answer, err
}

// decode reads the body's fields with read, and refuses any that it leaves.
func decode[T any](r *request, read func(*object) T) (value T, err error) {
	body, err := parseObject(r.body, "")
	if err != nil {
		return value, err
	}
	value = read(body)
	return value, body.finish()
}

// decodeAlone is [decode] for a route that takes no query parameters.
func decodeAlone[T any](r *request, read func(*object) T) (value T, err error) {
	if err := r.query.finish(); err != nil {
		return value, err
	}
	return decode(r, read)
}

func write(w http.ResponseWriter, status int, mediaType string, body any) {
	if body == nil {
		w.Header().Set("Cache-Control", "private, no-store")
		w.WriteHeader(status)
		return
	}
	middleware.SetContentType(w.Header(), mediaType)
	w.WriteHeader(status)
	if page, ok := body.(interface{ writeTo(io.Writer) }); ok {
		page.writeTo(w)
	} else {
		_, _ = w.Write(append(middleware.JSON(body), '\n')) // It fails only if the caller has gone.
	}
}
