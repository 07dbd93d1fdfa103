// Package yourls serves the API of YOURLS at /yourls-api.php, so that its extensions and plugins work with Hopline.
//
// Its handlers only convert, and the services that they call validate and authorise. The API key comes as the
// parameter "signature", often in the URL. A request that has one never reaches the handler of visits, which could
// forward it, and the key is taken out of the request before anything else sees it.
package yourls

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/link/service"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/web/middleware"
)

const file = "yourls-api.php"

// Options are what the API depends on. All are required.
type Options struct {
	Guard     *middleware.Guard
	Links     *service.Service
	Analytics *stats.Analytics
}

type api struct{ Options }

type request struct {
	url.Values
	ctx    context.Context
	caller auth.Caller
}

type action struct {
	name  string
	serve func(*api, *request) (reply, error)
	work  admission.Work
}

var actions = []action{
	{"shorturl", (*api).shorten, admission.SmallCall},
	{"expand", (*api).expand, admission.SmallCall},
	{"url-stats", (*api).linkStats, admission.SmallCall},
	{"stats", (*api).stats, admission.LargeCall},
	{"db-stats", (*api).workspaceStats, admission.LargeCall},
	{"version", (*api).version, admission.SmallCall},
}

func (a action) String() string { return "GET /" + file + "?action=" + a.name }

// Routes lists every action, in the form "GET /yourls-api.php?action=stats". Each can also be posted.
func Routes() []string { return sliceutil.Map(actions, action.String) }

// Has reports whether a path may be a call. It takes in the near misses that a visit forgives, and any folder, where
// YOURLS is often installed, so that a wrong address does not hand a key to the owner of a link that forwards its path.
func Has(path string) bool {
	for segment := range strings.SplitSeq(path, "/") {
		if len(segment) >= len(file) && strings.EqualFold(segment[:len(file)], file) {
			return true
		}
	}
	return false
}

// New returns the API behind its guard. It takes the requests for which [IsCall] is true.
func New(opts Options) http.Handler {
	a := &api{opts}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		parameters, malformed := readParameters(r)
		refuse := func(w http.ResponseWriter, _ *http.Request, refusal *middleware.Refusal) {
			failure(refusal.Status, refusal.Cause).write(w, parameters)
		}
		if key := parameters.Get("signature"); key != "" && !parameters.Has("timestamp") {
			r = middleware.WithKey(r, key)
		}
		parameters.Del("signature")
		opts.Guard.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if malformed != nil {
				refuse(w, r, malformed)
				return
			}
			answer, err := a.serve(r, parameters)
			if err != nil {
				cause := middleware.PublicError(r.Context(), err)
				answer = failure(middleware.Status(cause.Code), cause)
			}
			answer.write(w, parameters)
		}), refuse).ServeHTTP(w, r)
	})
}

// Elsewhere answers a call on a custom domain, which serves no API.
func Elsewhere(w http.ResponseWriter, r *http.Request) {
	parameters, _ := readParameters(r)
	failure(http.StatusNotFound, fault.New(fault.NotFound, "A custom domain has no API. Use the address of Hopline's dashboard, followed by /%s.", file)).write(w, parameters)
}

func (a *api) serve(r *http.Request, parameters url.Values) (answer reply, err error) {
	call := &request{Values: parameters, caller: auth.From(r.Context())}
	i := slices.IndexFunc(actions, func(one action) bool { return one.name == call.Get("action") })
	switch {
	case call.caller.Unknown() && call.Has("timestamp"):
		return reply{}, fault.New(fault.Unauthenticated, "Hopline cannot check a time-limited signature, because it stores only a hash of each key. Send the API key itself as signature, with no timestamp.")
	case call.caller.Unknown() && call.Has("username"):
		return reply{}, fault.New(fault.Unauthenticated, "Hopline takes no username and password here. Send an API key as signature.")
	case call.caller.Unknown():
		return reply{}, fault.New(fault.Unauthenticated, "Send an API key as signature.")
	case !slices.Contains(formats, call.Get("format")):
		return reply{}, fault.New(fault.BadRequest, "The format must be json, xml or simple. Hopline sends no JSONP.")
	case i < 0:
		names := sliceutil.Map(actions, func(one action) string { return one.name })
		return reply{}, fault.New(fault.BadRequest, "The action must be one of %s.", strings.Join(names, ", "))
	}
	middleware.NameCall(r.Context(), r.Method+" /"+file+" "+actions[i].name)
	err = middleware.Call(r.Context(), actions[i].work, func(ctx context.Context) (err error) {
		call.ctx = ctx
		answer, err = actions[i].serve(a, call)
		return err
	})
	return answer, err
}
