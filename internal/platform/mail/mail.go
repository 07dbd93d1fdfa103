// Package mail sends plain-text messages through an SMTP server.
//
// A message leaves this machine encrypted, to a server whose certificate is valid, unless the URL
// says otherwise. Each message has a connection of its own, so nothing fails before [Sender.Send]
// while the server is down. No error repeats the URL's password.
package mail

import (
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"time"

	gomail "github.com/wneessen/go-mail"

	"hopline/internal/platform/fault"
)

// smtpTimeout bounds each step of a delivery.
const smtpTimeout = 15 * time.Second

// Message is one mail to one person.
type Message struct {
	To, Subject, Text string
}

// Sender delivers messages. It is safe for concurrent use.
type Sender struct {
	server server
	from   string
}

// New returns a sender for a URL that [CheckURL] accepts, and an address that [CheckSender] does.
func New(smtpURL, from string) (*Sender, error) {
	server, err := parseURL(smtpURL)
	if err != nil {
		return nil, fmt.Errorf("read the SMTP URL: %w", err)
	}
	if err := CheckSender(from); err != nil {
		return nil, fmt.Errorf("read the mail sender: %w", err)
	}
	return &Sender{server: server, from: from}, nil
}

// CheckSender says what is wrong with an address to send from, if anything is.
func CheckSender(from string) error {
	if _, err := netmail.ParseAddress(from); err != nil {
		return errors.New("use an address such as links@example.com or Hopline <links@example.com>")
	}
	return nil
}

// Send returns once the server has accepted the message.
func (s *Sender) Send(ctx context.Context, message Message) error {
	composed := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(composed.From(s.from), composed.To(message.To)); err != nil {
		return fmt.Errorf("address a mail: %w", err)
	}
	composed.Subject(message.Subject)
	// This keeps out-of-office replies away (RFC 3834).
	composed.SetGenHeader("Auto-Submitted", "auto-generated")
	composed.SetBodyString(gomail.TypeTextPlain, message.Text)

	ctx, disconnect := context.WithCancel(ctx)
	defer disconnect()
	client, err := s.server.client(ctx)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, composed)
	}
	return fault.Wrap(err, "send a mail through %s", s.server.host)
}
