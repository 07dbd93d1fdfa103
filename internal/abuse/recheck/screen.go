package recheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hopline/internal/abuse/provider"
	"hopline/internal/link"
)

const (
	roundEvery = 2 * time.Second
	// roundLength is when a round stops making requests, so that new links never wait long for old ones.
	roundLength = 5 * time.Second
	// settleDelay is how far the cursor stays behind the present, to allow for writes in flight and slow clocks.
	settleDelay = 10 * time.Second
	// secondCheckDelay is when a new link is checked again, since a page is often listed only after it has been shared.
	secondCheckDelay = time.Hour

	busyEvery = time.Hour
	busyLinks = 1000

	minBackoff, maxBackoff = 5 * time.Second, 5 * time.Minute
)

// screenProgress is the stored progress of one provider's job. A [link.Mark] orders links by when
// their destinations were last set.
type screenProgress struct {
	// New is the mark up to which all links have had their first check. Ahead lists the later links that have too.
	New   link.Stamp    `bson:"new"`
	Ahead []linkVersion `bson:"ahead"`
	// Again is the mark up to which links have had their second check.
	Again link.Stamp `bson:"again"`
	// Busy lists the most visited links, as of BusyAt, that are still to be checked.
	Busy   []link.ID `bson:"busy"`
	BusyAt time.Time `bson:"busyAt"`
	All    scan      `bson:"all"`

	Error   string        `bson:"error"`
	Backoff time.Duration `bson:"backoff"`
	RetryAt time.Time     `bson:"retryAt"`
}

// linkVersion identifies a link with the destinations that it had at one time.
type linkVersion struct {
	ID   link.ID    `bson:"id"`
	Mark link.Stamp `bson:"mark"`
}

// begin sets the cursors on a provider's first run. Older links are left to the scan of all links.
func (s *screenProgress) begin(now time.Time) {
	if s.New == 0 {
		s.New = link.StampAt(now.Add(-secondCheckDelay))
		s.Again = s.New
	}
}

// round is one run of a provider's job.
type round struct {
	*Checker
	provider Provider
	at       screenProgress
	ends     time.Time
}

func (c *Checker) screen(ctx context.Context, provider Provider) error {
	r := &round{Checker: c, provider: provider, ends: c.opts.Now().Add(roundLength)}
	return c.withProgress(ctx, provider.job(), &r.at, func() error {
		if c.opts.Now().Before(r.at.RetryAt) {
			return nil
		}
		r.at.begin(c.opts.Now())
		for _, check := range []func(context.Context) error{r.renew, r.checkNew, r.checkBusy, r.checkSecondTime, r.checkAll} {
			if err := check(ctx); errors.Is(err, errDeferred) {
				return nil
			} else if err != nil {
				return fmt.Errorf("check links with %s: %w", provider.Name(), err)
			}
		}
		return nil
	})
}

// queryProvider checks URLs within the round's time and budget, and records a backoff if the provider fails.
func (r *round) queryProvider(ctx context.Context, urls []string, priority priority) (map[string]provider.Verdict, error) {
	var asked bool
	var spendErr error
	verdicts, err := r.provider.Check(ctx, urls, func(ctx context.Context) error {
		if spendErr = errDeferred; r.opts.Now().Before(r.ends) {
			spendErr = r.spend(ctx, r.provider, priority)
		}
		asked = asked || spendErr == nil
		return spendErr
	})
	switch {
	case err != nil && spendErr == nil:
		r.at.Backoff = min(max(2*r.at.Backoff, minBackoff), maxBackoff)
		if errors.Is(err, provider.ErrQuota) {
			r.at.Backoff = maxBackoff
		}
		r.at.Error, r.at.RetryAt = err.Error(), r.opts.Now().Add(r.at.Backoff)
	case asked:
		r.at.Error, r.at.Backoff = "", 0
	}
	return verdicts, err
}

// checkNew checks new and edited links at once, but advances the cursor only past those older than settleDelay.
func (r *round) checkNew(ctx context.Context) error {
	for r.opts.Now().Before(r.ends) {
		settled := link.StampAt(r.opts.Now().Add(-settleDelay))
		page, err := r.opts.Links.ScreenedAfter(ctx, r.at.New, pageSize)
		if err != nil {
			return err
		}
		unchecked := slices.DeleteFunc(slices.Clone(page), func(l *link.Link) bool {
			return slices.Contains(r.at.Ahead, linkVersion{l.ID, l.ScreenedAt})
		})
		done, err := r.check(ctx, unchecked, priorityNew)
		for _, l := range unchecked[:done] {
			r.at.Ahead = append(r.at.Ahead, linkVersion{l.ID, l.ScreenedAt})
		}
		if done < len(unchecked) {
			settled = min(settled, unchecked[done].ScreenedAt-1)
		}
		r.at.New = lastUpTo(page, settled, r.at.New)
		r.at.Ahead = slices.DeleteFunc(r.at.Ahead, func(v linkVersion) bool { return v.Mark <= r.at.New })
		if err != nil || len(page) < pageSize {
			return err
		}
		if len(r.at.Ahead) > 0 {
			break
		}
	}
	return errDeferred
}

// lastUpTo returns the page's last mark that is not past the limit, or else from.
func lastUpTo(page []*link.Link, limit, from link.Stamp) link.Stamp {
	for _, l := range page {
		if l.ScreenedAt <= limit {
			from = l.ScreenedAt
		}
	}
	return from
}

func (r *round) checkSecondTime(ctx context.Context) error {
	due := link.StampAt(r.opts.Now().Add(-secondCheckDelay))
	if r.at.Again >= due {
		return nil
	}
	page, err := r.opts.Links.ScreenedAfter(ctx, r.at.Again, pageSize)
	if err != nil {
		return err
	}
	if len(page) > 0 && page[0].ScreenedAt > due {
		// Moving the cursor to just before the next link avoids reading this page again until that link is due.
		r.at.Again = min(page[0].ScreenedAt-1, link.StampAt(r.opts.Now().Add(-settleDelay)))
	}
	page = slices.DeleteFunc(page, func(l *link.Link) bool { return l.ScreenedAt > due })
	done, err := r.check(ctx, page, priorityBusy)
	if done < len(page) {
		due = page[done].ScreenedAt - 1
	}
	r.at.Again = lastUpTo(page, due, r.at.Again)
	return err
}

func (r *round) checkBusy(ctx context.Context) error {
	if len(r.at.Busy) == 0 && !r.opts.Now().Before(r.at.BusyAt.Add(busyEvery)) {
		busy, err := r.opts.Links.Busy(ctx, r.opts.Now().Add(-busyEvery), busyLinks)
		if err != nil {
			return err
		}
		r.at.Busy, r.at.BusyAt = busy, r.opts.Now()
	}
	done, err := r.checkIDs(ctx, r.at.Busy[:min(len(r.at.Busy), pageSize)], priorityBusy)
	r.at.Busy = r.at.Busy[done:]
	return err
}

func (r *round) checkAll(ctx context.Context) error {
	return r.scanPage(ctx, &r.at.All, r.opts.Recheck, func(page []*link.Link) (int, error) { return r.check(ctx, page, priorityOther) })
}
