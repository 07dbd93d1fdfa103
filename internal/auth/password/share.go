package password

import (
	"context"
	"net/netip"
	"runtime"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
)

const maxSlots = 4

// A purpose is what hashing is for. Those that have work waiting take the slots in turn.
type purpose string

const (
	forAccounts purpose = "accounts"
	forVisits   purpose = "visits"
	forLinks    purpose = "links"
)

// shares divides a process's hashing. A request first waits behind those of its own caller or
// address, and of its link, so that each of these has one place at most in the line for the slots.
type shares struct {
	callers, addresses, links, slots admission.Line
}

// newShares leaves half of the cores to redirects.
func newShares() *shares {
	slots := min(max(runtime.GOMAXPROCS(0)/2, 1), maxSlots)
	return &shares{
		callers:   admission.OwnLine(1, "The limit is one link password hashed at a time for each user, and too many of yours are waiting. Send such calls one after another."),
		addresses: admission.OwnLine(1, "The limit is one password checked at a time for each address, and too many from yours are waiting. Try again in a second."),
		links:     admission.OwnLine(1, "The limit is one password checked at a time for each link, and too many for this one are waiting. Try again in a second."),
		slots:     admission.SharedLine(slots, slots, "The server is at its limit of passwords checked at a time. Try again in a second."),
	}
}

// ForAccounts returns a hasher that uses the share of sign-in, on behalf of an address.
func (h *Hasher) ForAccounts(from netip.Addr) *Hasher { return h.as(forAccounts, from) }

func (h *Hasher) as(purpose purpose, from netip.Addr) *Hasher {
	other := *h
	other.purpose, other.from = purpose, from
	return &other
}

type turnKey struct{}

// KeepTurn takes one turn for all the hashing that is done, in sequence, with the returned context.
// A call with many passwords is then refused before its first, and not halfway.
func (h *Hasher) KeepTurn(ctx context.Context) (_ context.Context, done func(), err error) {
	done, err = h.ownTurn(ctx)
	admission.RenewWait(ctx)
	return context.WithValue(ctx, turnKey{}, true), done, err
}

// ownTurn waits behind the other work that the same caller or address has for this purpose.
func (h *Hasher) ownTurn(ctx context.Context) (done func(), err error) {
	if ctx.Value(turnKey{}) != nil {
		return func() {}, nil
	}
	if h.purpose == forLinks {
		return h.shares.callers.Wait(ctx, auth.From(ctx).Holder())
	}
	return h.shares.addresses.Wait(ctx, string(h.purpose)+" "+admission.Subscriber(h.from).String())
}
