package engine

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

const (
	socketProtocol = "graphql-transport-ws"
	maxMessage     = 64 << 10
	// initTimeout is how long a socket may stay open without authenticating.
	initTimeout = 10 * time.Second
)

// The protocol's close codes. Its clients connect again after closeForbidden, with a fresh token.
const (
	closeBadRequest   websocket.StatusCode = 4400
	closeUnauthorized websocket.StatusCode = 4401
	closeForbidden    websocket.StatusCode = 4403
	closeBadProtocol  websocket.StatusCode = 4406
	closeInitTimeout  websocket.StatusCode = 4408
	closeDuplicateID  websocket.StatusCode = 4409
	closeSecondInit   websocket.StatusCode = 4429
)

// socket is one WebSocket that speaks graphql-transport-ws.
type socket struct {
	*handler
	conn *websocket.Conn
	// request is the handshake, with the credential of connection_init once that has come.
	request *http.Request

	streams sync.WaitGroup
	// running has a *context.CancelFunc for the id of each operation.
	running sync.Map
}

type message struct {
	Type    string          `json:"type"`
	ID      string          `json:"id,omitempty"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

func (h *handler) serveSocket(w http.ResponseWriter, r *http.Request) {
	// Past the listener's own deadline, net/http would drop the handshake's answer and report nothing.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(initTimeout))
	if !h.allowsSocket(r) {
		writeRefusal(w, r, middleware.Refuse(http.StatusForbidden, fault.Forbidden, "A page of this origin may not connect. Add it to HOPLINE_CORS_ORIGINS."))
		return
	}
	// The library's own check of the origin knows neither the base URL nor the CORS setting.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{socketProtocol}, InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered.
	}
	conn.SetReadLimit(maxMessage)
	admission.Stream(r.Context())
	s := &socket{handler: h, conn: conn, request: r.Clone(auth.With(r.Context(), auth.Caller{}))}
	s.close(s.serve())
}

func (h *handler) allowsSocket(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" || strings.EqualFold(origin, h.opts.Origin) || h.opts.Guard.AllowsOrigin(r) {
		return true
	}
	page, err := url.Parse(origin)
	return err == nil && strings.EqualFold(page.Host, r.Host)
}

// serve returns why the socket must close.
func (s *socket) serve() error {
	if s.conn.Subprotocol() != socketProtocol {
		return websocket.CloseError{Code: closeBadProtocol, Reason: "Use the subprotocol " + socketProtocol + "."}
	}
	ctx, err := s.initialise()
	if err != nil {
		return err
	}
	ctx, leave, err := s.opts.Live.Connect(ctx, auth.From(ctx))
	if err != nil {
		return err
	}
	defer leave()
	// Now that the socket counts against its account, the server must not close it to make room.
	ctx, release, refused := s.opts.Guard.Reserve(ctx, 0)
	if refused != nil {
		return refused.Cause
	}
	defer release()
	admission.Stream(ctx)
	ctx, end := s.opts.Guard.Watch(s.request.WithContext(ctx))
	s.request = s.request.WithContext(ctx)

	s.streams.Go(func() {
		keepAlive(ctx, s.ping)
		end(nil)
		s.close(context.Cause(ctx)) // That also ends the read.
	})
	err = s.send(message{Type: "connection_ack"})
	for err == nil {
		var next message
		if next, err = s.receive(); err == nil {
			err = s.handle(next)
		}
	}
	end(err)
	s.streams.Wait()
	return err
}

// initialise waits for connection_init, and returns a context with its caller.
func (s *socket) initialise() (context.Context, error) {
	late := time.AfterFunc(initTimeout, func() {
		s.close(websocket.CloseError{Code: closeInitTimeout, Reason: "Connection initialisation timeout"})
	})
	defer late.Stop()
	for {
		next, err := s.receive()
		if err != nil {
			return nil, err
		}
		switch next.Type {
		case "connection_init":
			return s.identify(next.Payload)
		case "ping", "pong":
			if err := s.handle(next); err != nil {
				return nil, err
			}
		default:
			return nil, websocket.CloseError{Code: closeUnauthorized, Reason: "Send connection_init first."}
		}
	}
}

// identify authenticates with the headers in the payload, because a browser cannot set headers on a
// WebSocket. Some tools nest them under "headers".
func (s *socket) identify(payload json.RawMessage) (context.Context, error) {
	var given map[string]any
	if payload != nil && json.Unmarshal(payload, &given) != nil {
		return nil, websocket.CloseError{Code: closeBadRequest, Reason: "The payload of connection_init must be an object."}
	}
	nested, _ := given["headers"].(map[string]any)
	for _, headers := range []map[string]any{nested, given} {
		for name, value := range headers {
			switch text, _ := value.(string); strings.ToLower(name) {
			case "authorization", "x-api-key", "hopline-workspace":
				s.request.Header.Set(name, text)
			}
		}
	}
	ctx, refused := s.opts.Guard.Admit(s.request)
	if refused != nil {
		return nil, refused.Cause
	}
	if auth.From(ctx).Unknown() {
		return nil, fault.New(fault.Unauthenticated, `Send {"Authorization": "Bearer <key>"} as the payload of connection_init.`)
	}
	return ctx, nil
}

func (s *socket) receive() (next message, _ error) {
	// A context that ended would drop the connection with no close code.
	_, text, err := s.conn.Read(context.Background())
	if err != nil {
		return next, context.Canceled // The peer has gone, or was told why it must.
	}
	if !utf8.Valid(text) || json.Unmarshal(text, &next) != nil {
		return next, websocket.CloseError{Code: closeBadRequest, Reason: "A message must be a JSON object in UTF-8."}
	}
	return next, nil
}

func (s *socket) send(m message) error {
	return s.write(func(ctx context.Context) error { return s.conn.Write(ctx, websocket.MessageText, middleware.JSON(m)) })
}

// sendResult is [socket.send] for a message that may be too large to hold.
func (s *socket) sendResult(id string, payload *result) error {
	return s.write(func(ctx context.Context) error {
		w, err := s.conn.Writer(ctx, websocket.MessageText)
		if err != nil {
			return err
		}
		// The buffer makes one frame of a small message, and keeps the first error for Flush to return.
		out := bufio.NewWriter(w)
		_, _ = fmt.Fprintf(out, `{"type":"next","id":%s,"payload":`, middleware.JSON(id))
		payload.writeTo(out)
		_ = out.WriteByte('}')
		return errors.Join(out.Flush(), w.Close())
	})
}

// write sends a message, and drops the connection if the client does not read it in time.
func (s *socket) write(message func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), s.opts.WriteTimeout)
	defer cancel()
	if message(ctx) != nil {
		_ = s.conn.CloseNow()
		return context.Canceled
	}
	return nil
}

func (s *socket) ping() error {
	ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
	defer cancel()
	return s.conn.Ping(ctx)
}

// close tells the peer why. Only the first call does anything.
func (s *socket) close(cause error) {
	closing, known := errors.AsType[websocket.CloseError](cause)
	if !known {
		why := middleware.PublicError(s.request.Context(), cause)
		closing = websocket.CloseError{Code: websocket.StatusTryAgainLater, Reason: string(why.Code) + ": " + why.Message}
		if why.Code == fault.Unauthenticated || why.Code == fault.Forbidden {
			closing.Code = closeForbidden
		}
	}
	const maxReason = 123 // What fits in a close frame.
	_ = s.conn.Close(closing.Code, strings.ToValidUTF8(closing.Reason[:min(len(closing.Reason), maxReason)], ""))
}
