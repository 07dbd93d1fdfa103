package visitor

import (
	"log/slog"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"
)

const warnEvery = time.Hour

// forwardingHeaders are those by which a proxy gives itself away.
var forwardingHeaders = [...]string{"X-Forwarded-For", "Forwarded", "X-Real-Ip"}

// Warning returns proxies that log, at most hourly, when a private peer that they do not trust
// forwards a request. That is nearly always a proxy left out of the settings.
func (p Proxies) Warning(log *slog.Logger, now func() time.Time) Proxies {
	p.untrusted = &untrustedWarning{log: log, now: now}
	return p
}

type untrustedWarning struct {
	log *slog.Logger
	now func() time.Time
	// quietUntil is in Unix seconds.
	quietUntil atomic.Int64
}

func (w *untrustedWarning) notice(r *http.Request, peer netip.Addr) {
	if !peer.IsPrivate() && !peer.IsLoopback() && !peer.IsLinkLocalUnicast() {
		return
	}
	for _, name := range forwardingHeaders {
		if len(r.Header[name]) == 0 {
			continue
		}
		now, until := w.now(), w.quietUntil.Load()
		if now.Unix() >= until && w.quietUntil.CompareAndSwap(until, now.Add(warnEvery).Unix()) {
			// The peer may be a visitor after all, so its address is not logged.
			w.log.WarnContext(r.Context(), "ignoring forwarded headers from an untrusted private peer: "+
				"if it is your proxy, add it to HOPLINE_TRUSTED_PROXIES, or all its visitors count as one client", "header", name)
		}
		return
	}
}
