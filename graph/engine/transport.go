package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// gqlgen's own transports are not used: they echo a malformed body, passwords included, and wait
// for ever on a client that does not read.

const (
	plainJSON   = "application/json"
	graphQLJSON = "application/graphql-response+json"
)

func readParams(r *http.Request) (params *graphql.RawParams, refused *middleware.Refusal) {
	switch r.Method {
	case http.MethodPost:
		params, refused = readBody(r)
	case http.MethodGet:
		params, refused = readQueryString(r.URL.RawQuery)
	default:
		refused = middleware.Refuse(http.StatusMethodNotAllowed, fault.BadRequest, "Use POST, or GET for a query.")
	}
	if refused == nil && strings.TrimSpace(params.Query) == "" && params.Extensions["persistedQuery"] == nil {
		refused = middleware.BadRequest(`There is no query. POST JSON such as {"query": "{ links { nodes { shortUrl } } }"}.`)
	}
	return params, refused
}

func readBody(r *http.Request) (*graphql.RawParams, *middleware.Refusal) {
	body, refused := middleware.ReadJSON(r)
	if refused != nil {
		return nil, refused
	}
	var params graphql.RawParams
	return &params, decodeObject("request body", body, &params)
}

func readQueryString(raw string) (*graphql.RawParams, *middleware.Refusal) {
	values, err := url.ParseQuery(raw)
	if text, _ := url.QueryUnescape(raw); err != nil || !utf8.ValidString(text) {
		return nil, middleware.BadRequest("The query string is not percent-encoded UTF-8.")
	}
	params := graphql.RawParams{Query: values.Get("query"), OperationName: values.Get("operationName")}
	for name, into := range map[string]*map[string]any{"variables": &params.Variables, "extensions": &params.Extensions} {
		if text := values.Get(name); text != "" {
			if refused := decodeObject("`"+name+"` parameter", []byte(text), into); refused != nil {
				return nil, refused
			}
		}
	}
	return &params, nil
}

// decodeObject says where the text is wrong and never what it holds, which may be a secret.
func decodeObject(what string, text []byte, into any) *middleware.Refusal {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return middleware.BadRequest("The %s is not valid JSON: see byte %d.", what, syntax.Offset)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		field, _, _ := strings.Cut(wrong.Field, ".")
		return middleware.BadRequest("`%s` in the %s has the wrong type: `query` and `operationName` are strings, and `variables` and `extensions` are objects.", field, what)
	}
	if err != nil || len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return middleware.BadRequest("The %s must be one whole JSON object.", what)
	}
	return nil
}

// acceptedTypes returns the weight of each media type that the client names.
func acceptedTypes(r *http.Request) map[string]float64 {
	weights := map[string]float64{}
	for item := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		mediaType, params, _ := mime.ParseMediaType(item)
		weight, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			weight = 1
		}
		weights[mediaType] = weight
	}
	return weights
}

// acceptsGraphQLJSON reports whether the client likes the newer media type at least as well as the plain one.
func acceptsGraphQLJSON(r *http.Request) bool {
	weights := acceptedTypes(r)
	return weights[graphQLJSON] > 0 && weights[graphQLJSON] >= weights[plainJSON]
}

// cannotRunStatus returns the status for a well-formed request whose operation is refused. GraphQL
// over HTTP requires 200 for a client that accepts only plain JSON, since it could not tell another
// status from a proxy's.
func cannotRunStatus(r *http.Request) int {
	if acceptsGraphQLJSON(r) {
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// writeRefusal ends a request before any field is resolved.
func writeRefusal(w http.ResponseWriter, r *http.Request, refusal *middleware.Refusal) {
	if refusal.Status == http.StatusMethodNotAllowed {
		w.Header().Set("Allow", "GET, POST")
	}
	writeResponse(w, r, refusal.Status, failed(errorList(r.Context(), refusal.Cause)))
}

// writeInvalid answers an operation that cannot run.
func writeInvalid(w http.ResponseWriter, r *http.Request, problems gqlerror.List) {
	status := cannotRunStatus(r)
	switch problems[0].Extensions["code"] {
	case fault.BadRequest:
		status = http.StatusBadRequest
	case "PERSISTED_QUERY_NOT_FOUND":
		// This error is a normal step of the protocol, and some clients give up if it comes with a 400.
		status = http.StatusOK
	}
	writeResponse(w, r, status, failed(problems))
}

func writeResponse(w http.ResponseWriter, r *http.Request, status int, response *result) {
	mediaType := plainJSON
	if acceptsGraphQLJSON(r) {
		mediaType = graphQLJSON
	}
	middleware.SetContentType(w.Header(), mediaType+"; charset=utf-8")
	w.WriteHeader(status)
	response.writeTo(w)
}
