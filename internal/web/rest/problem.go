package rest

import (
	"cmp"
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

// fieldNames gives this API's name for the fields that the core, like GraphQL, calls otherwise.
var fieldNames = map[string]string{
	"url": "long_url", "externalId": "external_id", "codeStyle": "code_style", "redirectType": "redirect_type",
	"startsAt": "starts_at", "expiresAt": "expires_at", "expiresInDays": "expires_in_days", "maxClicks": "max_clicks",
	"reuseExisting": "reuse_existing", "idempotencyKey": idempotencyHeader, "inputs": "links",
	"fallbackUrl": "fallback_url", "fallbackWhenBroken": "fallback_when_broken",
	"deepLinks": "deep_links", "utmTemplate": "utm_template", "forwardQuery": "forward_query", "fetchTitle": "fetch_title",
	"operatingSystems": "operating_systems", "imageUrl": "image_url",
	"fileName": "file_name", "dryRun": "dry_run", "onConflict": "on_conflict", "dateOrder": "date_order", "timeZone": "time_zone",
	"id": "code", "after": "cursor", "endCursor": "next_cursor", "orderBy": "order",
}

// respell puts those names into a message, but for the ones that are also plain words.
var respell = func() *strings.Replacer {
	pairs := []string{"url cannot", "long_url cannot"}
	for theirs, ours := range fieldNames {
		if theirs != strings.ToLower(theirs) {
			pairs = append(pairs, theirs, ours)
		}
	}
	return strings.NewReplacer(pairs...)
}()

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
	if cause.Code == fault.BadRequest || cause.Code == fault.NotFound && cause.Field == "utmTemplate" {
		status = http.StatusUnprocessableEntity
	}
	p := newProblem(r.Request, status, cause.Code, r.mistake(cause).Detail)
	if status == http.StatusUnprocessableEntity || status == http.StatusConflict {
		all := fault.All(err)
		for _, f := range all[:min(len(all), maxMistakes)] {
			p.Errors = append(p.Errors, r.mistake(f))
		}
	}
	return p
}

func (r *request) mistake(f *fault.Error) mistake {
	// A message that quotes the name at fault is this package's, and may be about a misspelt one.
	if strings.Contains(f.Message, "`"+f.Field+"`") {
		return mistake{f.Code, f.Field, f.Message}
	}
	switch name, differs := fieldNames[f.Field]; {
	case f.Field == "id" && strings.HasPrefix(r.route.path, importsPath):
		return mistake{f.Code, f.Field, f.Message}
	case differs:
		return mistake{f.Code, name, respell.Replace(f.Message)}
	case strings.Contains(f.Field, "."):
		return mistake{f.Code, pathIndex.ReplaceAllString(respell.Replace(f.Field), "[$1]"), respell.Replace(f.Message)}
	case f.Field == "alias":
		return mistake{f.Code, cmp.Or(r.aliasField, f.Field), f.Message}
	default:
		return mistake{f.Code, f.Field, f.Message}
	}
}

func (p *problem) write(w http.ResponseWriter) { write(w, p.Status, "application/problem+json", p) }
