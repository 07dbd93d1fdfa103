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
	// settling covers a write that is under way, and a server's slow clock.
	settling = 10 * time.Second
	// secondLook is when a new link is checked again: a page is often listed only after it is spread.
	secondLook = time.Hour

	busyEvery = time.Hour
	busyLinks = 1000

	firstRetry, lastRetry = 5 * time.Second, 5 * time.Minute
)

// screening is how far one provider has got.
type screening struct {
	// New is the mark up to which links have had their first check. Ahead are those checked past it.
	New   link.Mark `bson:"new"`
	Ahead []version `bson:"ahead"`
	// Again is the mark up to which links have had their second check.
	Again link.Mark `bson:"again"`
	// Busy is what is left of the busy links as they were at BusyAt.
	Busy   []link.ID `bson:"busy"`
	BusyAt time.Time `bson:"busyAt"`
	All    pass      `bson:"all"`

	Error   string        `bson:"error"`
	Backoff time.Duration `bson:"backoff"`
	RetryAt time.Time     `bson:"retryAt"`
}

// version is a link with the destinations that it had at one time.
type version struct {
	ID   link.ID   `bson:"id"`
	Mark link.Mark `bson:"mark"`
}

// begin leaves the links that are older than a new provider to the pass over all of them.
func (s *screening) begin(now time.Time) {
	if s.New == 0 {
		s.New = link.MarkAt(now.Add(-secondLook))
		s.Again = s.New
	}
}

// round is one run of a provider's job.
type round struct {
	*Patrol
	provider Provider
	at       screening
	ends     time.Time
}

func (p *Patrol) screen(ctx context.Context, provider Provider) error {
	r := &round{Patrol: p, provider: provider, ends: p.now().Add(roundLength)}
	return p.resume(ctx, provider.job(), &r.at, func() error {
		if p.now().Before(r.at.RetryAt) {
			return nil
		}
		r.at.begin(p.now())
		for _, check := range []func(context.Context) error{r.renew, r.checkNew, r.checkBusy, r.checkAgain, r.checkAll} {
			if err := check(ctx); errors.Is(err, errLater) {
				return nil
			} else if err != nil {
				return fmt.Errorf("check links with %s: %w", provider.Name(), err)
			}
		}
		return nil
	})
}

// ask puts URLs to the provider, and keeps track of whether it is up.
func (r *round) ask(ctx context.Context, urls []string, priority priority) (map[string]provider.Verdict, error) {
	var asked bool
	var unspent error
	verdicts, err := r.provider.Check(ctx, urls, func(ctx context.Context) error {
		if unspent = errLater; r.now().Before(r.ends) {
			unspent = r.spend(ctx, r.provider, priority)
		}
		asked = asked || unspent == nil
		return unspent
	})
	switch {
	case err != nil && unspent == nil:
		r.at.Backoff = min(max(2*r.at.Backoff, firstRetry), lastRetry)
		if errors.Is(err, provider.ErrQuota) {
			r.at.Backoff = lastRetry
		}
		r.at.Error, r.at.RetryAt = err.Error(), r.now().Add(r.at.Backoff)
	case asked:
		r.at.Error, r.at.Backoff = "", 0
	}
	return verdicts, err
}

// checkNew checks links as soon as they appear, but moves the mark only past settled ones.
func (r *round) checkNew(ctx context.Context) error {
	for r.now().Before(r.ends) {
		settled := link.MarkAt(r.now().Add(-settling))
		page, err := r.links.Fresh(ctx, r.at.New, pageSize)
		if err != nil {
			return err
		}
		unchecked := slices.DeleteFunc(slices.Clone(page), func(l *link.Link) bool {
			return slices.Contains(r.at.Ahead, version{l.ID, l.Mark})
		})
		done, err := r.check(ctx, unchecked, forNew)
		for _, l := range unchecked[:done] {
			r.at.Ahead = append(r.at.Ahead, version{l.ID, l.Mark})
		}
		if done < len(unchecked) {
			settled = min(settled, unchecked[done].Mark-1)
		}
		r.at.New = lastUpTo(page, settled, r.at.New)
		r.at.Ahead = slices.DeleteFunc(r.at.Ahead, func(v version) bool { return v.Mark <= r.at.New })
		if err != nil || len(page) < pageSize {
			return err
		}
		if len(r.at.Ahead) > 0 {
			break
		}
	}
	return errLater
}

// lastUpTo returns the page's last mark that is not past the limit, or else from.
func lastUpTo(page []*link.Link, limit, from link.Mark) link.Mark {
	for _, l := range page {
		if l.Mark <= limit {
			from = l.Mark
		}
	}
	return from
}

func (r *round) checkAgain(ctx context.Context) error {
	due := link.MarkAt(r.now().Add(-secondLook))
	if r.at.Again >= due {
		return nil
	}
	page, err := r.links.Fresh(ctx, r.at.Again, pageSize)
	if err != nil {
		return err
	}
	if len(page) > 0 && page[0].Mark > due {
		// Stopping just short of the next link spares reading this page until that is due.
		r.at.Again = min(page[0].Mark-1, link.MarkAt(r.now().Add(-settling)))
	}
	page = slices.DeleteFunc(page, func(l *link.Link) bool { return l.Mark > due })
	done, err := r.check(ctx, page, forBusy)
	if done < len(page) {
		due = page[done].Mark - 1
	}
	r.at.Again = lastUpTo(page, due, r.at.Again)
	return err
}

func (r *round) checkBusy(ctx context.Context) error {
	if len(r.at.Busy) == 0 && !r.now().Before(r.at.BusyAt.Add(busyEvery)) {
		busy, err := r.links.Busy(ctx, r.now().Add(-busyEvery), busyLinks)
		if err != nil {
			return err
		}
		r.at.Busy, r.at.BusyAt = busy, r.now()
	}
	done, err := r.checkIDs(ctx, r.at.Busy[:min(len(r.at.Busy), pageSize)], forBusy)
	r.at.Busy = r.at.Busy[done:]
	return err
}

func (r *round) checkAll(ctx context.Context) error {
	return r.step(ctx, &r.at.All, r.recheck, func(page []*link.Link) (int, error) { return r.check(ctx, page, forOthers) })
}
