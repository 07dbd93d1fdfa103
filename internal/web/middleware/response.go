package middleware

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hopline/internal/platform/ratelimit"
)

// outageRetryAfter is the Retry-After of a 503, since the length of an outage is unknown.
const outageRetryAfter = 2 * time.Second

// response adds the rate-limit headers just before the status is written, when every limit has been
// checked.
type response struct {
	http.ResponseWriter
	report  *ratelimit.Report
	request *request
	started bool
}

func (w *response) WriteHeader(status int) {
	if !w.started {
		w.started = true
		w.addHeaders(status)
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(body []byte) (int, error) {
	if !w.started {
		w.WriteHeader(http.StatusOK)
	}
	return w.ResponseWriter.Write(body)
}

// Unwrap serves [http.ResponseController].
func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) addHeaders(status int) {
	header := w.Header()
	statuses, retryAfter := w.report.Read()
	retryAfter = max(retryAfter, time.Duration(w.request.retryAfter.Load()))
	var policies, limits []string
	for _, s := range statuses {
		policies = append(policies, fmt.Sprintf("%q;q=%d;w=%d", s.Name, s.Limit, s.Window/time.Second))
		limits = append(limits, fmt.Sprintf("%q;r=%d;t=%d", s.Name, s.Remaining, s.ResetIn/time.Second))
	}
	if len(statuses) > 0 {
		header.Set("RateLimit-Policy", strings.Join(policies, ", "))
		header.Set("RateLimit", strings.Join(limits, ", "))
	}
	switch status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		retryAfter = outageRetryAfter
	}
	if retryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(retryAfter/time.Second)))
	}
}

// Write sends a whole API response.
func Write(w http.ResponseWriter, status int, mediaType string, body []byte) {
	SetContentType(w.Header(), mediaType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // It fails only if the caller has gone.
}

// SetContentType sets the headers of an API response with a body, which must be neither cached nor
// read as another type.
func SetContentType(header http.Header, mediaType string) {
	header.Set("Content-Type", mediaType)
	header.Set("Cache-Control", "private, no-store")
	header.Set("X-Content-Type-Options", "nosniff")
}

// JSON encodes a value that JSON can represent, on one line and with no line break.
func JSON(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	// A URL should read in a terminal as it was given, without \u0026 for each "&".
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}
