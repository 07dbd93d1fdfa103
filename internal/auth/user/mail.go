package user

import (
	"context"
	"errors"
	"sync"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mail"
	"hopline/internal/platform/mongodb"
)

const (
	maxQueuedMails = 256
	senders        = 4
	// sendTimeout bounds one try.
	sendTimeout = time.Minute
	// refusalWait is how long a request waits to hear that its mail was refused. It leaves the request time for the rest of its work.
	refusalWait = 3 * time.Second
)

// retryDelays holds the wait before each try.
var retryDelays = []time.Duration{0, time.Second, 10 * time.Second, time.Minute}

// outgoing is a mail that waits for [Users.DeliverMail].
type outgoing struct {
	send func(context.Context) error
	// taken is nil unless a request waits for the first try. It hands over that try's outcome, and reports
	// whether the request was still there.
	taken func(error) bool
}

// SendsMail reports whether the installation has a mail server.
func (u *Users) SendsMail() bool { return u.opts.Mail != nil }

// SendMail sends a message that the caller has asked for, within the limits for both them and its
// recipient. If the mail server refuses it at once, the fault is UNAVAILABLE. With a slow server it returns
// before the mail is out, which is then tried again if need be.
func (u *Users) SendMail(ctx context.Context, caller auth.Caller, message mail.Message) error {
	refund, err := u.attempt(ctx, mailsBySender.For(caller.Holder()), mailsByRecipient.For(message.To))
	if err != nil {
		return err
	}
	waiting, stop := context.WithTimeout(ctx, refusalWait)
	defer stop()
	outcome, next := make(chan error), u.outgoing(message)
	next.taken = func(err error) bool {
		select {
		case outcome <- err:
			return true
		case <-waiting.Done():
			return false
		}
	}
	if err = u.queueMail(next); err == nil {
		select {
		case refusal := <-outcome:
			if refusal != nil {
				err = fault.New(fault.Unavailable, "The mail server did not take the mail. Check the address, or try again later.")
			}
		case <-waiting.Done():
		}
	}
	if err != nil {
		refund()
	}
	return err
}

func (u *Users) outgoing(message mail.Message) outgoing {
	return outgoing{send: func(ctx context.Context) error { return u.opts.Mail.Send(ctx, message) }}
}

func (u *Users) queueMail(next outgoing) error {
	select {
	case u.outbox <- next:
		return nil
	default:
		return fault.New(fault.Unavailable, "Too many mails are waiting to be sent. Try again in a few minutes.")
	}
}

// DeliverMail sends the mails that were asked for, until ctx ends. They wait in memory, which
// keeps tokens out of every queue; someone whose mail was lost to a restart asks again.
func (u *Users) DeliverMail(ctx context.Context) {
	var running sync.WaitGroup
	for range senders {
		running.Go(func() {
			for {
				select {
				case next := <-u.outbox:
					u.deliver(ctx, next)
				case <-ctx.Done():
					return
				}
			}
		})
	}
	running.Wait()
}

func (u *Users) deliver(ctx context.Context, next outgoing) {
	var err error
	for _, pause := range retryDelays {
		if mongodb.Pause(ctx, pause) != nil {
			break
		}
		trying, cancel := context.WithTimeout(ctx, sendTimeout)
		err = next.send(trying)
		cancel()
		if err != nil {
			u.opts.Logger.WarnContext(ctx, "mail failed", "error", err)
		}
		if (next.taken != nil && next.taken(err)) || err == nil {
			return
		}
	}
	u.opts.Logger.ErrorContext(ctx, "mail given up", "error", errors.Join(err, ctx.Err()))
}
