package middleware

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"time"

	"hopline/internal/platform/admission"
)

// drainTimeout is how long to go on reading the body of a refused request.
const drainTimeout = 10 * time.Second

// answerAndDrain sends a refusal at once, and then discards the request's body. Many clients send all
// of a body before they listen, and closing the connection on them would lose the answer.
func answerAndDrain(w http.ResponseWriter, r *http.Request, answer func(http.ResponseWriter)) {
	control := http.NewResponseController(w)
	if r.ContentLength <= 0 || r.ContentLength > maxBody || r.Header.Get("Expect") != "" || control.EnableFullDuplex() != nil {
		answer(w)
		return
	}
	// With Content-Length set, the client sees a complete response while the handler is still draining.
	whole := &bufferedResponse{ResponseWriter: w}
	answer(whole)
	w.Header().Set("Content-Length", strconv.Itoa(whole.body.Len()))
	w.WriteHeader(whole.status)
	// A failure in any of these means that the caller has gone.
	_, _ = whole.body.WriteTo(w)
	_ = control.Flush()
	_ = control.SetReadDeadline(time.Now().Add(drainTimeout))
	buffer := make([]byte, 8<<10) // Thousands may be draining, and their memory counts against no caller.
	if _, err := io.CopyBuffer(admission.YieldingWriter{Writer: io.Discard}, r.Body, buffer); err != nil && r.ProtoMajor == 1 {
		panic(http.ErrAbortHandler) // Else net/http would take the rest of the body for the next request.
	}
}

type bufferedResponse struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (b *bufferedResponse) WriteHeader(status int)      { b.status = status }
func (b *bufferedResponse) Write(p []byte) (int, error) { return b.body.Write(p) }
