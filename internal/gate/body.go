package gate

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hopline/internal/access"
	"hopline/internal/fault"
)

const (
	maxBody          = 16 << 20
	maxAnonymousBody = 64 << 10
)

// limitBody refuses a body that announces too much before any of it is read.
func limitBody(r *http.Request, caller access.Caller) *Refusal {
	limit := int64(maxBody)
	if caller.ID == "" {
		limit = maxAnonymousBody
	}
	if r.ContentLength > limit {
		return tooLarge(limit)
	}
	r.Body = http.MaxBytesReader(nil, r.Body, limit)
	return nil
}

func tooLarge(limit int64) *Refusal {
	if limit == maxAnonymousBody {
		return Refuse(http.StatusRequestEntityTooLarge, fault.BadRequest, "The request body is over 64 KB, the limit without an API key or access token.")
	}
	return Refuse(http.StatusRequestEntityTooLarge, fault.BadRequest, "The request body is over 16 MB. Send less at a time.")
}

// ReadJSON returns the body of a request that has passed a gate, as valid UTF-8, for the edge to
// decode. Its type must be application/json, or for PATCH also application/merge-patch+json.
func ReadJSON(r *http.Request) ([]byte, *Refusal) {
	// A form in another site's page cannot send these types.
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/json" && (mediaType != "application/merge-patch+json" || r.Method != http.MethodPatch) {
		return nil, Refuse(http.StatusUnsupportedMediaType, fault.BadRequest, "Send the body with `Content-Type: application/json`.")
	}
	// A body often comes from a file, which an editor may have saved with a BOM or as UTF-16.
	body, err := io.ReadAll(transform.NewReader(r.Body, unicode.BOMOverride(transform.Nop)))
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge(over.Limit)
	}
	if err != nil {
		return nil, Refuse(http.StatusBadRequest, fault.BadRequest, "The request body did not arrive whole. Send it again.")
	}
	if !utf8.Valid(body) {
		// A decoder would put U+FFFD into a destination without a word.
		return nil, Refuse(http.StatusBadRequest, fault.BadRequest, "The request body is not UTF-8.")
	}
	return body, nil
}
