package middleware

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

const (
	// These limit the body of a caller who may write links, of any other authenticated caller, and of
	// an unauthenticated one.
	maxBody, maxOtherBody, maxAnonymousBody = 16 << 20, 1 << 20, 64 << 10
	// maxList is far above the longest list that any call accepts, so that usually the call reports its
	// own limit.
	maxList = 10_000

	// bodyCopies is how often a body is in memory: as received, in the decoder's buffer and as strings.
	bodyCopies = 3
	// valueBytes is roughly the memory of a decoded value, and objectBytes the extra memory of an object.
	valueBytes, objectBytes = 48, 400
)

var tooLargeMessages = map[int64]string{
	maxBody:          "The request body is over 16 MB. Send less at a time.",
	maxOtherBody:     "The request body is over 1 MB, the limit without the scope to create or change links.",
	maxAnonymousBody: "The request body is over 64 KB, the limit without an API key or access token.",
}

func writesLinks(caller auth.Caller) bool {
	return caller.Has(auth.CreateLinks) || caller.Has(auth.ChangeLinks)
}

// limitBody caps the size of the body. If Content-Length is already over the cap, it refuses the
// request without reading.
func limitBody(r *http.Request, caller auth.Caller) *Refusal {
	limit := int64(maxAnonymousBody)
	if writesLinks(caller) {
		limit = maxBody
	} else if caller.ID != "" {
		limit = maxOtherBody
	}
	if r.ContentLength > limit {
		return tooLarge(limit)
	}
	r.Body = http.MaxBytesReader(nil, r.Body, limit)
	return nil
}

func tooLarge(limit int64) *Refusal {
	return Refuse(http.StatusRequestEntityTooLarge, fault.BadRequest, "%s", tooLargeMessages[limit])
}

// ReadJSON returns the body of a request that has passed a [Wrap], as valid UTF-8, for the handler
// to decode. Its type must be application/json, or for PATCH also application/merge-patch+json.
func ReadJSON(r *http.Request) ([]byte, *Refusal) {
	// A form in another site's page cannot send these types.
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/json" && (mediaType != "application/merge-patch+json" || r.Method != http.MethodPatch) {
		return nil, Refuse(http.StatusUnsupportedMediaType, fault.BadRequest, "Send the body with `Content-Type: application/json`.")
	}
	// A body often comes from a file, which an editor may have saved with a BOM or as UTF-16.
	body, err := io.ReadAll(transform.NewReader(meteredBody{r}, unicode.BOMOverride(transform.Nop)))
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge(over.Limit)
	}
	if err != nil && fault.CodeOf(err) == fault.Internal {
		return nil, BadRequest("The request body did not arrive whole. Send it again.")
	}
	if err != nil {
		return nil, refusalOf(r.Context(), err)
	}
	if !utf8.Valid(body) {
		// A decoder would silently put U+FFFD into a destination.
		return nil, BadRequest("The request body is not UTF-8.")
	}
	decoded, longestList := measure(body)
	if longestList > maxList {
		return nil, Refuse(http.StatusRequestEntityTooLarge, fault.BadRequest, "A list in the request body has more than 10,000 items. A bulk call takes 1,000 at a time.")
	}
	return body, refusalOf(r.Context(), admission.UseMemory(r.Context(), decoded))
}

// meteredBody counts a body against its caller's memory as it arrives.
type meteredBody struct{ *http.Request }

func (b meteredBody) Read(p []byte) (int, error) {
	n, err := b.Body.Read(p)
	return n, cmp.Or(admission.UseMemory(b.Context(), bodyCopies*n), err)
}

// measure estimates the memory that decoding JSON would take, and finds its longest list, without
// decoding it. For text that is not JSON the result is meaningless.
func measure(text []byte) (decodedBytes, longestList int) {
	const deepest = 10_000 // The decoder refuses more.
	var commas []int       // For each array or object that is open.
	for i, quoted := 0, false; i < len(text) && len(commas) <= deepest; i++ {
		switch c, last := text[i], len(commas)-1; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{':
			decodedBytes, commas = decodedBytes+objectBytes, append(commas, 0)
		case c == '[':
			decodedBytes, commas = decodedBytes+valueBytes, append(commas, 0)
		case c == ',' && last >= 0:
			decodedBytes += valueBytes
			commas[last]++
		case c == ']' && last >= 0:
			longestList, commas = max(longestList, commas[last]+1), commas[:last]
		case c == '}' && last >= 0:
			commas = commas[:last]
		}
	}
	return decodedBytes, longestList
}
