package rest

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// maxMistakes is enough to fix an input by. A bulk call could have thousands.
const maxMistakes = 20

// A problem is an error in the form of RFC 9457. Its code and detail are its first mistake's.
type problem struct {
	Type      string     `json:"type"`
	Title     string     `json:"title"`
	Status    int        `json:"status"`
	Detail    string     `json:"detail"`
	Code      fault.Code `json:"code"`
	Errors    []mistake  `json:"errors,omitempty"`
	RequestID string     `json:"request_id,omitempty"`
}

type mistake struct {
	Code   fault.Code `json:"code"`
	Field  string     `json:"field,omitempty"`
	Detail string     `json:"detail"`
}

// renamed has the fields whose name in this API is not the core's name in snake case. A key that
// starts with a slash applies only to the routes under that first path segment.
var renamed = map[string]string{
	"url": "long_url", "id": "code", "inputs": "links", "after": "cursor", "first": "limit", "orderBy": "order",
	"idempotencyKey": idempotencyHeader, "expectedRevision": ifMatchHeader,
	"/shorten alias": "custom_alias", "/imports id": "id", "/analytics from": "start_date",
	"/webhooks url": "url", "/webhooks id": "id", "/deliveries id": "id", "/tags to": "name",
}

// pathIndex matches the index in a path of the core, such as rules.0.url.
var pathIndex = regexp.MustCompile(`\.(\d+)`)

func newProblem(r *http.Request, status int, code fault.Code, detail string) *problem {
	return &problem{
		Type: "about:blank", Title: http.StatusText(status), Status: status,
		Detail: detail, Code: code, RequestID: middleware.RequestID(r.Context()),
	}
}

func refuse(w http.ResponseWriter, r *http.Request, refusal *middleware.Refusal) {
	newProblem(r, refusal.Status, refusal.Cause.Code, refusal.Cause.Message).write(w)
}

// explain turns a handler's error into a problem that the caller may read.
func explain(r *request, err error) *problem {
	cause := middleware.PublicError(r.Context(), err)
	status := middleware.Status(cause.Code)
	// The request was well formed, or it would not have reached a handler. A 404 is for what the path names.
	if cause.Code == fault.BadRequest || cause.Code == fault.NotFound && (cause.Field == "utmTemplate" || cause.Field == "clickId") {
		status = http.StatusUnprocessableEntity
	}
	// A 412 is for If-Match alone.
	if cause.Code == fault.Conflict && cause.Field == "externalId" {
		status = http.StatusConflict
	}
	p := newProblem(r.Request, status, cause.Code, cause.Message)
	if status == http.StatusUnprocessableEntity || status == http.StatusConflict {
		_, asSent := errors.AsType[inputError](err)
		all := fault.All(err)
		for _, f := range all[:min(len(all), maxMistakes)] {
			field := f.Field
			if !asSent {
				field = r.fieldName(field)
			}
			p.Errors = append(p.Errors, mistake{f.Code, field, f.Message})
		}
	}
	return p
}

// fieldName returns this API's name for a field of the core: rules.0.operatingSystems becomes
// rules[0].operating_systems.
func (r *request) fieldName(field string) string {
	segment, _, _ := strings.Cut(r.route.path[1:], "/")
	return cmp.Or(renamed["/"+segment+" "+field], renamed[field], pathIndex.ReplaceAllString(middleware.SnakeCase(field), "[$1]"))
}

func (p *problem) write(w http.ResponseWriter) { write(w, p.Status, "application/problem+json", p) }
