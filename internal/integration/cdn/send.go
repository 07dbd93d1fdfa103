package cdn

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/platform/egress"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	pageSize = 1000
	senders  = 8
	// claimTTL is longer than a request may take. After it, another worker may send a crashed worker's purge.
	claimTTL      = 30 * time.Second
	maxRetryDelay = 5 * time.Minute
)

// sendDue sends one page of purges, or stops early when the CDN keeps failing.
func (p *Purger) sendDue(ctx context.Context) error {
	due, err := mongodb.FindAll[pendingPurge](ctx, p.purges, bson.M{"dueAt": bson.M{"$lte": p.opts.Now()}},
		options.Find().SetSort(mongodb.Keys("dueAt")).SetLimit(pageSize))
	if err != nil {
		return err
	}
	var failures atomic.Int32
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(senders)
	for _, r := range due {
		if failures.Load() >= senders {
			break
		}
		group.Go(func() error {
			failed, err := p.attempt(ctx, r)
			if failed {
				failures.Add(1)
			}
			return err
		})
	}
	return group.Wait()
}

// attempt claims and sends a purge, and then reschedules or deletes it. It returns an error only if MongoDB fails.
func (p *Purger) attempt(ctx context.Context, r pendingPurge) (failed bool, err error) {
	began := p.opts.Now()
	claim, err := p.purges.UpdateOne(ctx, bson.M{"_id": r.ShortURL, "change": r.Change, "dueAt": r.DueAt},
		bson.M{"$set": bson.M{"dueAt": began.Add(claimTTL)}})
	if err != nil {
		return false, fmt.Errorf("claim a purge: %w", err)
	}
	if claim.MatchedCount == 0 {
		return false, nil
	}

	retryAfter, sendErr := p.send(ctx, r.ShortURL)
	unchanged := bson.M{"_id": r.ShortURL, "change": r.Change}
	switch {
	case sendErr == nil && began.Before(r.SettledAt):
		_, err = p.purges.UpdateOne(ctx, unchanged, bson.M{"$set": bson.M{"dueAt": r.SettledAt, "failures": 0}})
	case sendErr == nil:
		_, err = p.purges.DeleteOne(ctx, unchanged)
	case began.After(r.SettledAt.Add(p.opts.MaxAge)):
		p.opts.Logger.ErrorContext(ctx, "purge given up, since the CDN's copy has expired", "url", r.ShortURL, "error", sendErr)
		_, err = p.purges.DeleteOne(ctx, unchanged)
	default:
		pause := min(max(time.Second<<min(r.Failures, 16), retryAfter), maxRetryDelay)
		p.opts.Logger.WarnContext(ctx, "purge failed", "url", r.ShortURL, "error", sendErr, "retryIn", pause)
		_, err = p.purges.UpdateOne(ctx, unchanged, bson.M{"$set": bson.M{"dueAt": p.opts.Now().Add(pause), "failures": r.Failures + 1}})
	}
	return sendErr != nil, fault.Wrap(err, "record the outcome of a purge")
}

// send makes the request. If the CDN refuses it, send also returns the reply's Retry-After, if any.
func (p *Purger) send(ctx context.Context, shortURL string) (time.Duration, error) {
	request, err := p.opts.Request.build(ctx, shortURL)
	if err != nil {
		return 0, err
	}
	response, err := p.opts.Client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	// Reading the reply frees the connection for the next purge.
	_, _ = io.Copy(io.Discard, response.Body)
	// A cache answers PURGE with 404 if it holds no copy. For other methods, 404 means that the URL is wrong.
	if response.StatusCode/100 == 2 || (response.StatusCode == http.StatusNotFound && request.Method == "PURGE") {
		return 0, nil
	}
	return egress.RetryAfter(response.Header.Get("Retry-After"), p.opts.Now()), fmt.Errorf("the CDN answered %d", response.StatusCode)
}
