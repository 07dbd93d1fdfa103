package visitor

import (
	"log/slog"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"
)

const warnEvery = time.Hour

// forwardingHeaders are the headers that show that a request came through a proxy.
var forwardingHeaders = [...]string{"X-Forwarded-For", "Forwarded", "X-Real-Ip"}

// Warning returns proxies that log, at most hourly, when they ignore what a private peer has forwarded.
// That is nearly always a proxy that is left out of the settings, or that sends no X-Forwarded-For.
func (p Proxies) Warning(log *slog.Logger, now func() time.Time) Proxies {
	p.untrusted = &untrustedWarning{log: log, now: now, seen: make(chan time.Time, 1)}
	return p
}

// Ignored delivers the times of the requests that [Proxies.Warning] warns of. Warning must be called
// first. No request waits for the receiver: while one time is unread, later ones are dropped.
func (p Proxies) Ignored() <-chan time.Time { return p.untrusted.seen }

type untrustedWarning struct {
	log  *slog.Logger
	now  func() time.Time
	seen chan time.Time
	// quietUntil is in Unix seconds.
	quietUntil atomic.Int64
}

func (w *untrustedWarning) notice(r *http.Request, peer netip.Addr) {
	if w == nil || !peer.IsPrivate() && !peer.IsLoopback() && !peer.IsLinkLocalUnicast() {
		return
	}
	for _, name := range forwardingHeaders {
		if len(r.Header[name]) == 0 {
			continue
		}
		now, until := w.now(), w.quietUntil.Load()
		select {
		case w.seen <- now:
		default:
		}
		if now.Unix() >= until && w.quietUntil.CompareAndSwap(until, now.Add(warnEvery).Unix()) {
			// The peer may be a visitor after all, so its address is not logged.
			w.log.WarnContext(r.Context(), "ignoring forwarded headers from a private peer: "+
				"if it is your proxy, add it to HOPLINE_TRUSTED_PROXIES and have it send X-Forwarded-For, or all its visitors count as one client", "header", name)
		}
		return
	}
}
