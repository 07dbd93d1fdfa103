package password

import (
	"context"
	"net/netip"
	"runtime"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
)

const maxSlots = 4

// A purpose is the reason for hashing. Purposes that have work waiting take turns at the hashing slots.
type purpose string

const (
	forAccounts purpose = "accounts"
	forVisits   purpose = "visits"
	forLinks    purpose = "links"
)

// queues shares a process's hashing fairly. A request first queues behind others of the same caller
// or address, and of the same link. So each of these has at most one request in the queue for the
// slots, where hashes are computed.
type queues struct {
	callers, addresses, links, slots admission.Queue
}

// newQueues leaves half of the cores free for redirects.
func newQueues() *queues {
	slots := min(max(runtime.GOMAXPROCS(0)/2, 1), maxSlots)
	return &queues{
		callers:   admission.PerHolderQueue(1, "The limit is one link password hashed at a time for each user, and too many of yours are waiting. Send such calls one after another."),
		addresses: admission.PerHolderQueue(1, "The limit is one password checked at a time for each address, and too many from yours are waiting. Try again in a second."),
		links:     admission.PerHolderQueue(1, "The limit is one password checked at a time for each link, and too many for this one are waiting. Try again in a second."),
		slots:     admission.SharedQueue(slots, slots, "The server is at its limit of passwords checked at a time. Try again in a second."),
	}
}

// ForAccounts returns a hasher for users' passwords, whose work is queued under that address.
func (h *Hasher) ForAccounts(from netip.Addr) *Hasher { return h.as(forAccounts, from) }

func (h *Hasher) as(purpose purpose, from netip.Addr) *Hasher {
	other := *h
	other.purpose, other.from = purpose, from
	return &other
}

type turnKey struct{}

// HoldTurn takes one turn for all the hashing that is done, in sequence, with the returned context.
// A call with many passwords is then refused before its first, and not halfway.
func (h *Hasher) HoldTurn(ctx context.Context) (_ context.Context, done func(), err error) {
	done, err = h.waitForTurn(ctx)
	admission.RenewWait(ctx)
	return context.WithValue(ctx, turnKey{}, true), done, err
}

// waitForTurn queues behind the other work that the same caller or address has for this purpose.
func (h *Hasher) waitForTurn(ctx context.Context) (done func(), err error) {
	if ctx.Value(turnKey{}) != nil {
		return func() {}, nil
	}
	if h.purpose == forLinks {
		return h.queues.callers.Wait(ctx, auth.From(ctx).Holder())
	}
	return h.queues.addresses.Wait(ctx, string(h.purpose)+" "+admission.ClientNetwork(h.from).String())
}
