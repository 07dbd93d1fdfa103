package rest

import (
	"context"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"time"

	"hopline/internal/platform/admission"
	"hopline/internal/web/middleware"
)

// ioTimeout is how long one read or write of a file may wait for the client. It replaces the
// server's deadlines, which cover a whole request and would cut off a large file.
const ioTimeout = time.Minute

// downloadBytes is the memory of a download, which reads one batch at a time.
const downloadBytes = 12 << 20

var errHeadOnly = errors.New("the request is for the headers alone")

// deadlines moves a connection's deadlines. Errors are dropped, because a writer with no deadlines
// has none to move, and a closed connection fails the next read or write.
type deadlines struct{ control *http.ResponseController }

func (d deadlines) extendRead()  { _ = d.control.SetReadDeadline(time.Now().Add(ioTimeout)) }
func (d deadlines) extendWrite() { _ = d.control.SetWriteDeadline(time.Now().Add(ioTimeout)) }
func (d deadlines) clearWrite()  { _ = d.control.SetWriteDeadline(time.Time{}) }

// A download is an answer that is written as it is made.
type download struct {
	name, mediaType string
	write           func(context.Context, io.Writer) error
}

// send answers with a problem if the download fails before its first byte. After that the status
// has been sent, so it breaks the connection: a part of a file must never look like all of it.
func (d *download) send(w http.ResponseWriter, r *request) {
	out := &downloadWriter{download: d, w: w, deadlines: deadlines{http.NewResponseController(w)}, headOnly: r.Method == http.MethodHead}
	out.clearWrite()
	err := middleware.Safely(func() error {
		if err := admission.UseMemory(r.Context(), downloadBytes); err != nil {
			return err
		}
		admission.Stream(r.Context())
		return d.write(r.Context(), out)
	})
	out.extendWrite()
	switch {
	case err == nil:
		out.begin()
	case !out.begun:
		explain(r, err).write(w)
	case !out.gone:
		_ = middleware.PublicError(r.Context(), err) // It logs the cause.
		fallthrough
	case !out.headOnly:
		out.abort(r)
	}
}

type downloadWriter struct {
	*download
	deadlines
	w        http.ResponseWriter
	headOnly bool
	// gone is true once the client has stopped reading.
	begun, gone bool
}

func (s *downloadWriter) begin() {
	if s.begun {
		return
	}
	s.begun = true
	header := s.w.Header()
	middleware.SetContentType(header, s.mediaType)
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": s.name}))
	// Without this, nginx reads ahead and keeps the file on its disk.
	header.Set("X-Accel-Buffering", "no")
	s.w.WriteHeader(http.StatusOK)
}

func (s *downloadWriter) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	s.begin()
	if s.headOnly {
		s.gone = true
		return 0, errHeadOnly
	}
	s.extendWrite()
	defer s.clearWrite()
	n, err := s.w.Write(p)
	s.gone = err != nil
	return n, err
}

// abort leaves the body without its last chunk. HTTP/1.0, which proxies still speak, has no chunks
// and ends a body by closing, so there only a reset tells of the failure.
func (s *downloadWriter) abort(r *request) {
	if !r.ProtoAtLeast(1, 1) {
		if conn, _, err := s.control.Hijack(); err == nil {
			conn = underlying(conn)
			if tcp, ok := conn.(*net.TCPConn); ok {
				_ = tcp.SetLinger(0)
			}
			_ = conn.Close()
		}
	}
	panic(http.ErrAbortHandler)
}

// underlying returns the connection beneath TLS and the listener's own wrapper.
func underlying(conn net.Conn) net.Conn {
	if wrapper, ok := conn.(interface{ NetConn() net.Conn }); ok {
		return underlying(wrapper.NetConn())
	}
	return conn
}
