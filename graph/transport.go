package graph

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hopline/internal/access"
	"hopline/internal/fault"
)

// gqlgen's own transports are not used: they have no size limit, and echo a malformed body.

const (
	maxBody          = 16 << 20
	maxAnonymousBody = 64 << 10

	plainJSON   = "application/json"
	graphQLJSON = "application/graphql-response+json"
)

// A refusal ends a request before any field is resolved.
type refusal struct {
	status int
	cause  *fault.Error
}

func refuse(status int, code fault.Code, format string, args ...any) *refusal {
	return &refusal{status, fault.New(code, format, args...)}
}

func (f *refusal) write(w http.ResponseWriter, r *http.Request) {
	switch f.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", "GET, POST")
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "2")
	}
	writeResponse(w, r, f.status, &graphql.Response{Errors: gqlerror.List{coded(&gqlerror.Error{}, f.cause)}})
}

// authenticate returns nobody for a request with no key, who may still read the schema.
func (h *Handler) authenticate(r *http.Request) (access.Caller, *refusal) {
	key := r.Header.Get("X-API-Key")
	// Another scheme beside X-API-Key is for a proxy in front.
	if authorization := r.Header.Get("Authorization"); authorization != "" {
		if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
			key = strings.TrimSpace(token)
		}
		if key == "" {
			return access.Caller{}, refuse(http.StatusUnauthorized, fault.Unauthenticated, "Send the API key as `Authorization: Bearer <key>`.")
		}
	}
	if key == "" {
		return access.Caller{}, nil
	}
	caller, err := h.resolver.accounts.Authenticate(r.Context(), key)
	if wrong, ok := errors.AsType[*fault.Error](err); ok {
		return caller, &refusal{http.StatusUnauthorized, wrong}
	}
	return caller, nil
}

func readParams(w http.ResponseWriter, r *http.Request, caller access.Caller) (params *graphql.RawParams, refused *refusal) {
	switch r.Method {
	case http.MethodPost:
		params, refused = readBody(w, r, caller)
	case http.MethodGet:
		params, refused = readQueryString(r.URL.RawQuery)
	default:
		refused = refuse(http.StatusMethodNotAllowed, fault.BadRequest, "Use POST, or GET for a query.")
	}
	if refused == nil && strings.TrimSpace(params.Query) == "" {
		refused = refuse(http.StatusBadRequest, fault.BadRequest, `There is no query. POST JSON such as {"query": "{ links { nodes { shortUrl } } }"}.`)
	}
	return params, refused
}

func readBody(w http.ResponseWriter, r *http.Request, caller access.Caller) (*graphql.RawParams, *refusal) {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != plainJSON {
		return nil, refuse(http.StatusUnsupportedMediaType, fault.BadRequest, "Send the body with `Content-Type: application/json`.")
	}
	limit, tooLarge := int64(maxBody), "The request body is over 16 MB. Send less at a time."
	if caller.ID == "" {
		limit, tooLarge = maxAnonymousBody, "The request body is over 64 KB, the limit without an API key."
	}
	// A body often comes from a file, which an editor may have saved with a BOM or as UTF-16.
	body, err := io.ReadAll(transform.NewReader(http.MaxBytesReader(w, r.Body, limit), unicode.BOMOverride(transform.Nop)))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, refuse(http.StatusRequestEntityTooLarge, fault.BadRequest, "%s", tooLarge)
	}
	if err != nil {
		return nil, refuse(http.StatusBadRequest, fault.BadRequest, "The request body did not arrive whole. Send it again.")
	}
	var params graphql.RawParams
	return &params, decodeObject("request body", body, &params)
}

func readQueryString(raw string) (*graphql.RawParams, *refusal) {
	values, err := url.ParseQuery(raw)
	if err != nil || !utf8.ValidString(values.Get("query")) {
		return nil, refuse(http.StatusBadRequest, fault.BadRequest, "The query string is not percent-encoded UTF-8.")
	}
	params := graphql.RawParams{Query: values.Get("query"), OperationName: values.Get("operationName")}
	if variables := values.Get("variables"); variables != "" {
		return &params, decodeObject("`variables` parameter", []byte(variables), &params.Variables)
	}
	return &params, nil
}

// decodeObject says where the text is wrong and never what it holds, which may be a secret.
func decodeObject(what string, text []byte, into any) *refusal {
	if !utf8.Valid(text) {
		// The decoder would put U+FFFD into a destination without a word.
		return refuse(http.StatusBadRequest, fault.BadRequest, "The %s is not UTF-8.", what)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return refuse(http.StatusBadRequest, fault.BadRequest, "The %s is not valid JSON: see byte %d.", what, syntax.Offset)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		field, _, _ := strings.Cut(wrong.Field, ".")
		return refuse(http.StatusBadRequest, fault.BadRequest, "`%s` in the %s has the wrong type: `query` and `operationName` are strings, and `variables` is an object.", field, what)
	}
	if err != nil || len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return refuse(http.StatusBadRequest, fault.BadRequest, "The %s must be one whole JSON object.", what)
	}
	return nil
}

// writeInvalid answers an operation that does not parse or does not fit the schema.
func writeInvalid(w http.ResponseWriter, r *http.Request, problems gqlerror.List) {
	const enough = 20
	writeResponse(w, r, http.StatusUnprocessableEntity, &graphql.Response{Errors: problems[:min(len(problems), enough)]})
}

func writeResponse(w http.ResponseWriter, r *http.Request, status int, response *graphql.Response) {
	mediaType := plainJSON
	if strings.Contains(r.Header.Get("Accept"), graphQLJSON) {
		mediaType = graphQLJSON
		if status == http.StatusUnprocessableEntity {
			status = http.StatusBadRequest
		}
	}
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)

	encoder := json.NewEncoder(w)
	// A URL should read in a terminal as it was given, without \u0026 for each "&".
	encoder.SetEscapeHTML(false)
	// A failed write means that the caller has gone.
	_ = encoder.Encode(struct {
		Errors gqlerror.List   `json:"errors,omitempty"`
		Data   json.RawMessage `json:"data,omitempty"`
	}{response.Errors, response.Data})
}
