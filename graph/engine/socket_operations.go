package engine

import (
	"context"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"

	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// handle acts on one message. Messages are taken one at a time, so a socket has one query or
// mutation under way at most, and a pong shows that the subscriptions before its ping have begun.
func (s *socket) handle(m message) error {
	switch {
	case m.Type == "ping":
		return s.send(message{Type: "pong"})
	case m.Type == "pong":
		return nil
	case m.Type == "connection_init":
		return websocket.CloseError{Code: closeSecondInit, Reason: "Too many initialisation requests"}
	case m.Type == "subscribe" && m.ID != "":
		return s.subscribe(m)
	case m.Type == "complete" && m.ID != "":
		if stop, running := s.running.LoadAndDelete(m.ID); running {
			(*stop.(*context.CancelFunc))()
		}
		return nil
	default:
		return websocket.CloseError{Code: closeBadRequest, Reason: "The message has an unknown `type`, or lacks its `id`."}
	}
}

func (s *socket) subscribe(m message) error {
	if _, running := s.running.Load(m.ID); running {
		return websocket.CloseError{Code: closeDuplicateID, Reason: "A subscriber for this id already exists."}
	}
	var params graphql.RawParams
	if refused := decodeObject("payload", m.Payload, &params); refused != nil {
		return websocket.CloseError{Code: closeBadRequest, Reason: refused.Cause.Message}
	}
	ctx, refused := s.opts.Guard.Admit(s.request)
	if refused != nil && refused.Cause.Code != fault.RateLimited {
		return refused.Cause
	}
	var end func()
	if refused == nil {
		ctx, end, refused = s.opts.Guard.Reserve(ctx, len(m.Payload))
	}
	if refused != nil {
		return s.send(message{Type: "error", ID: m.ID, Payload: middleware.JSON(errorList(ctx, refused.Cause))})
	}
	ctx, cancel := context.WithCancel(withRequest(ctx, nil, s.request))
	stop := context.CancelFunc(sync.OnceFunc(func() { cancel(); end() }))
	operation, problems := s.prepare(ctx, &params)
	if problems != nil {
		stop()
		return s.send(message{Type: "error", ID: m.ID, Payload: middleware.JSON(problems)})
	}
	s.running.Store(m.ID, &stop)
	stream := s.start(ctx, operation)
	if isSubscription(operation) {
		s.streams.Go(func() { s.relay(ctx, m.ID, &stop, stream) })
	} else {
		s.relay(ctx, m.ID, &stop, stream)
	}
	return nil
}

// relay sends an operation's results, and then how it ended.
func (s *socket) relay(ctx context.Context, id string, stop *context.CancelFunc, stream results) {
	defer (*stop)()
	last := message{Type: "complete", ID: id}
	stream(func(response *result) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case response.Data == nil:
			last.Type, last.Payload = "error", middleware.JSON(response.Errors)
			return nil
		default:
			return s.sendResult(id, response)
		}
	})
	// The client may reuse the id once it gets the last message. If the whole socket is closing, that
	// message is not sent, so that the client subscribes again when it reconnects.
	if s.running.CompareAndDelete(id, stop) && ctx.Err() == nil && !s.opts.Live.Closed() {
		_ = s.send(last)
	}
}
