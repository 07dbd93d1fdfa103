// Package mailtest gives tests a real SMTP server on loopback, which keeps what it is sent.
package mailtest

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// Options says what the server offers and asks for. The zero value accepts anything, in the clear.
type Options struct {
	// TLS is offered by STARTTLS, or spoken from the first byte if Implicit.
	TLS      *tls.Config
	Implicit bool
	// User and Password are required if User is not empty.
	User, Password string
	// Refusals is how many deliveries fail before one is accepted.
	Refusals int
	// Hold, unless it is nil, keeps each delivery waiting until it is closed.
	Hold <-chan struct{}
}

// Mail is a message that arrived.
type Mail struct {
	// From and To are the envelope's.
	From      string
	To        []string
	Header    mail.Header
	Text      string
	Encrypted bool
}

// Server is an SMTP server that stops with its test.
type Server struct {
	// Addr is its host and port.
	Addr string

	mu       sync.Mutex
	opts     Options
	received []Mail
}

// Start returns a server that is listening.
func Start(t testing.TB, opts Options) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &Server{Addr: listener.Addr().String(), opts: opts}
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return &session{server: s, conn: conn}, nil
	}))
	server.TLSConfig, server.AllowInsecureAuth, server.ErrorLog = opts.TLS, true, log.New(io.Discard, "", 0)
	if opts.Implicit {
		listener = tls.NewListener(listener, opts.TLS)
	}
	go server.Serve(listener) //nolint:errcheck // It fails only by being closed.
	t.Cleanup(func() {
		server.Close()
		listener.Close()
	})
	return s
}

// Received returns the messages so far, oldest first.
func (s *Server) Received() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

func (s *Server) accept(message Mail) error {
	if s.opts.Hold != nil {
		<-s.opts.Hold
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opts.Refusals > 0 {
		s.opts.Refusals--
		return &smtp.SMTPError{Code: 451, Message: "try later"}
	}
	s.received = append(s.received, message)
	return nil
}

type session struct {
	server   *Server
	conn     *smtp.Conn
	signedIn bool
	message  Mail
}

func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }
func (*session) Logout() error            { return nil }
func (s *session) Reset()                 { s.message = Mail{} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.signedIn = user == s.server.opts.User && password == s.server.opts.Password; !s.signedIn {
			return errors.New("wrong user or password")
		}
		return nil
	}), nil
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	if s.server.opts.User != "" && !s.signedIn {
		return smtp.ErrAuthRequired
	}
	s.message.From = from
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.message.To = append(s.message.To, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	parsed, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(quotedprintable.NewReader(parsed.Body))
	if err != nil {
		return err
	}
	s.message.Header, s.message.Text = parsed.Header, strings.ReplaceAll(string(text), "\r\n", "\n")
	_, s.message.Encrypted = s.conn.TLSConnectionState()
	return s.server.accept(s.message)
}
