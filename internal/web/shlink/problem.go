package shlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// maxMistakes is how many of a request's mistakes one answer names.
const maxMistakes = 10

// A problem is an error as Shlink writes it. Clients go by its type, and show its detail.
type problem struct {
	status int
	fields object
}

func newProblem(status int, kind, format string, args ...any) *problem {
	return &problem{status, object{
		"type": "https://shlink.io/api/error/" + kind, "title": http.StatusText(status), "status": status, "detail": fmt.Sprintf(format, args...),
	}}
}

func (p *problem) Error() string { return fmt.Sprint(p.fields["detail"]) }

// with adds a field, unless its value is empty.
func (p *problem) with(name, value string) *problem {
	if value != "" {
		p.fields[name] = value
	}
	return p
}

func (p *problem) write(w http.ResponseWriter) {
	middleware.Write(w, p.status, "application/problem+json", middleware.JSON(p.fields))
}

// elements has Shlink's name for each field of the core that it names otherwise.
var elements = map[string]string{
	"url": "longUrl", "alias": "customSlug", "prefix": "pathPrefix", "startsAt": "validSince", "expiresAt": "validUntil", "maxClicks": "maxVisits",
	"rules": "redirectRules", "first": "itemsPerPage", "to": "newName", "rootUrl": "baseUrlRedirect", "notFoundUrl": "invalidShortUrlRedirect",
}

var kinds = map[int]string{
	http.StatusUnauthorized: "invalid-api-key", http.StatusForbidden: "forbidden", http.StatusNotFound: "not-found",
	http.StatusTooManyRequests: "too-many-requests", http.StatusInternalServerError: "internal-server-error", http.StatusServiceUnavailable: "unavailable",
}

func refuse(w http.ResponseWriter, _ *http.Request, refusal *middleware.Refusal) {
	problemOf(refusal.Status, refusal.Cause).write(w)
}

// explain turns a handler's error into a problem that the caller may read.
func explain(ctx context.Context, err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	cause := middleware.PublicError(ctx, err)
	if status := middleware.Status(cause.Code); kinds[status] != "" {
		return problemOf(status, cause)
	}
	return problemOf(http.StatusBadRequest, fault.All(err)...)
}

func problemOf(status int, faults ...*fault.Error) *problem {
	messages, invalid := []string{}, []string{}
	for _, f := range faults[:min(len(faults), maxMistakes)] {
		if !slices.Contains(messages, f.Message) {
			messages = append(messages, f.Message)
		}
		field, _, _ := strings.Cut(f.Field, ".")
		if field = cmp.Or(elements[field], field); field != "" && !slices.Contains(invalid, field) {
			invalid = append(invalid, field)
		}
	}
	p := newProblem(status, cmp.Or(kinds[status], "invalid-data"), "%s", strings.Join(messages, " "))
	if kinds[status] == "" {
		p.fields["invalidElements"] = invalid
	}
	return p
}
