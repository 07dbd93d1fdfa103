package rest

import (
	"net/http"
	"strconv"
	"strings"

	"hopline/internal/platform/fault"
)

const ifMatchHeader = "If-Match"

// withETag replies with a link, and with its revision as the ETag.
func withETag(body *linkBody) reply {
	return reply{status: http.StatusOK, etag: `"` + strconv.FormatInt(body.Revision, 10) + `"`, body: body}
}

// expectedRevision reads If-Match, and returns nil if any revision will do. It takes a weak tag,
// since a proxy that compresses an answer weakens its ETag.
func expectedRevision(r *request) (*int64, error) {
	tags := r.Header.Values(ifMatchHeader)
	tag := strings.Join(tags, ",")
	if len(tags) == 0 || tag == "*" {
		return nil, nil
	}
	revision, err := strconv.ParseInt(strings.Trim(strings.TrimPrefix(tag, "W/"), `"`), 10, 64)
	if err != nil {
		return nil, fault.New(fault.BadRequest, "`%s` takes one ETag, which is the link's revision in quotes, such as \"3\".", ifMatchHeader).On("expectedRevision")
	}
	return &revision, nil
}
