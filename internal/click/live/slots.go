package live

import (
	"cmp"
	"context"
	"sync"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

const (
	// MaxOpen is how many subscriptions, and how many connections, a server holds.
	MaxOpen = 2000
	// maxPerAccount applies whatever the plan allows, so that no account fills a server.
	maxPerAccount = MaxOpen / 2
	// maxWithoutAccount is for a user who acts in no workspace, and so has no plan's limits.
	maxWithoutAccount = 10
)

// slots counts the open connections, or the open subscriptions. The hub's lock guards it.
type slots struct {
	// what is "connections" or "subscriptions", for error messages.
	what      string
	taken     map[*slot]struct{}
	byAccount map[string]int
}

type slot struct{ end context.CancelCauseFunc }

func newSlots(what string) *slots {
	return &slots{what: what, taken: map[*slot]struct{}{}, byAccount: map[string]int{}}
}

// limitOf returns the account that a caller's slots count against, and how many it may have.
func limitOf(caller auth.Caller) (account string, limit int) {
	if caller.Quota.Account == "" {
		return caller.Holder(), maxWithoutAccount
	}
	return caller.Quota.Account, min(cmp.Or(caller.Quota.Subscriptions, maxPerAccount), maxPerAccount)
}

func (h *Hub) acquire(ctx context.Context, from *slots, caller auth.Caller) (_ context.Context, leave func(), _ error) {
	account, limit := limitOf(caller)
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed:
		return nil, nil, ErrClosed
	case from.byAccount[account] >= limit:
		return nil, nil, full(fault.RateLimited, "Your account has %d %s open, which is the limit. Close one first.", limit, from.what)
	case len(from.taken) >= MaxOpen:
		return nil, nil, full(fault.Unavailable, "This server has %d %s open, which is the limit. Try again in a moment.", MaxOpen, from.what)
	}
	ctx, end := context.WithCancelCause(ctx)
	taken := &slot{end}
	from.taken[taken] = struct{}{}
	from.byAccount[account]++
	h.open.Add(1)
	return ctx, sync.OnceFunc(func() {
		end(nil)
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(from.taken, taken)
		addTo(from.byAccount, account, -1)
		h.open.Done()
	}), nil
}

func full(code fault.Code, format string, args ...any) error {
	return fault.New(code, format, args...).After(5 * time.Second)
}

// addTo changes a count, and keeps no entry for zero.
func addTo(counts map[string]int, key string, n int) {
	if counts[key] += n; counts[key] == 0 {
		delete(counts, key)
	}
}
