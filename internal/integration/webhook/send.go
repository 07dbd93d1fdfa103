package webhook

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/egress"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	replyTimeout = 15 * time.Second
	// claimTTL is longer than a request may take. After it, another worker may send a crashed worker's delivery.
	claimTTL = 30 * time.Second
	// drainBytes is how much of a reply is read in order to use its connection again.
	drainBytes = 16 << 10
)

// outcome is an attempt and the Retry-After of its reply.
type outcome struct {
	Attempt
	retryAfter time.Duration
}

func (o outcome) accepted() bool { return o.StatusCode/100 == 2 }

// overloaded reports whether the reply asks to slow down all requests to the endpoint, and not only this one.
func (o outcome) overloaded() bool {
	return o.StatusCode == http.StatusTooManyRequests || o.StatusCode == http.StatusServiceUnavailable
}

// sendNext makes one attempt at the endpoint's longest-waiting delivery. It reads the endpoint
// each time, so that a change holds for every request that begins after it.
func (s *Store) sendNext(ctx context.Context, endpointID string) (found, accepted bool, err error) {
	e, err := findOne[Endpoint](ctx, s.endpoints, bson.M{"_id": endpointID}, nil)
	switch {
	case err != nil:
		return false, false, err
	case e == nil || !e.Enabled():
		found, err = s.abandon(ctx, endpointID, s.now())
		return found, false, err
	case s.opts.Suspended(e.Workspace):
		return false, false, nil
	}
	if err := s.checkMaker(ctx, e); err != nil {
		return false, false, err
	}
	if e.MakerLostAccess {
		found, err = s.abandon(ctx, endpointID, s.now().Add(-takeoverWait))
		return found, false, err
	}
	done, err := s.acquireBatchSlot(ctx, e)
	if done == nil {
		return false, false, err
	}
	defer done()
	d, err := s.claim(ctx, e)
	if d == nil {
		return false, false, err
	}
	result, err := s.post(ctx, e, d)
	if err != nil {
		return false, false, err
	}

	// An outcome is worth recording even while the worker stops.
	stopping := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), mongodb.Timeout)
	defer cancel()
	if stopping && result.StatusCode == 0 {
		return false, false, s.unclaim(ctx, d)
	}
	return true, result.accepted(), s.recordAttempt(ctx, e, d, result)
}

// acquireBatchSlot limits an account's click batches in flight. It returns nil if no slot is free, and the send is retried.
func (s *Store) acquireBatchSlot(ctx context.Context, e *Endpoint) (done func(), err error) {
	if !e.wants(Clicks) {
		return func() {}, nil
	}
	quota, err := s.quotaOf(ctx, e)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, pollInterval)
	defer cancel()
	done, _ = s.batches.Wait(ctx, quota.Account)
	return done, nil
}

// claim returns nil if nothing is due. During a pause, only a test event or a replay is.
func (s *Store) claim(ctx context.Context, e *Endpoint) (*Delivery, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	now := s.now()
	due := bson.M{"queue": e.ID, "dueAt": bson.M{"$lte": now}}
	if now.Before(e.PausedUntil) {
		due["manual"] = true
	}
	claim := bson.M{"$set": bson.M{"dueAt": now.Add(claimTTL), "claim": rand.Text()}}
	return mongodb.UpdateOne[*Delivery](ctx, s.deliveries, due, claim, nil, options.FindOneAndUpdate().SetSort(mongodb.Keys("dueAt")))
}

// unclaim hands a delivery back with no attempt counted.
func (s *Store) unclaim(ctx context.Context, d *Delivery) error {
	_, err := s.deliveries.UpdateOne(ctx, bson.M{"_id": d.ID, "claim": d.Claim}, bson.M{"$set": bson.M{"dueAt": s.now()}})
	return fault.Wrap(err, "hand a delivery back")
}

// post sends the request. A failure at the endpoint is returned in the outcome, and not as an error.
func (s *Store) post(ctx context.Context, e *Endpoint, d *Delivery) (outcome, error) {
	result := outcome{Attempt: Attempt{At: s.now()}}
	signature, err := e.sign(d, result.At)
	if err != nil {
		return result, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, strings.NewReader(d.Payload))
	if err != nil {
		return result, errors.New("the webhook's URL is malformed") // The cause would quote it.
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", d.ID)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(result.At.Unix(), 10))
	request.Header.Set("Webhook-Signature", signature)

	response, err := s.client.Do(request)
	result.Duration = s.now().Sub(result.At)
	if err != nil {
		result.Error = describeError(err)
		return result, nil
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, drainBytes)
	result.StatusCode = response.StatusCode
	result.retryAfter = min(egress.RetryAfter(response.Header.Get("Retry-After"), s.now()), maxRetryAfter)
	return result, nil
}

// describeError describes a failure to the endpoint's owner. The error's own text could reveal the internal network.
func describeError(err error) string {
	var (
		lookup      *net.DNSError
		certificate *tls.CertificateVerificationError
		network     net.Error
	)
	switch {
	case errors.Is(err, egress.ErrRefused):
		return "The host's address is not a public one, so nothing was sent."
	case errors.As(err, &lookup):
		return "The host's name could not be resolved."
	case errors.As(err, &certificate):
		return "The host's TLS certificate is not valid."
	case errors.Is(err, syscall.ECONNREFUSED):
		return "The host refused the connection."
	case errors.As(err, &network) && network.Timeout():
		return fmt.Sprintf("There was no reply within %.0f seconds.", replyTimeout.Seconds())
	default:
		return "The connection failed, or the reply was not HTTP."
	}
}
