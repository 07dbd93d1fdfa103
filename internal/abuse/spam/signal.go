// Package spam estimates whether a destination should be reviewed by an admin.
//
// It has rule-based signals, and a classifier of a URL's character n-grams. Both can be wrong, so
// neither is a reason to block a link. The package uses no store and no network, and is deterministic.
package spam

import (
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Signal is one cause for suspicion. The values are part of the public API.
type Signal string

// The signals.
const (
	AddressHost Signal = "ADDRESS_HOST"
	LookAlike   Signal = "LOOK_ALIKE"
	Shortener   Signal = "SHORTENER"
	Burst       Signal = "BURST"
	Classifier  Signal = "CLASSIFIER"
)

// weights are chosen by hand and not measured. They only tell an admin what to review first.
var weights = map[Signal]float64{AddressHost: 0.5, LookAlike: 0.7, Shortener: 0.35, Burst: 0.35, Classifier: 0.6}

// Score joins distinct signals into a number from 0 to 1, as if each were independent evidence.
func Score(signals []Signal) float64 {
	harmless := 1.0
	for _, signal := range signals {
		harmless *= 1 - weights[signal]
	}
	return 1 - harmless
}

// HostSignals returns the signals of a canonical host: lower-case punycode, or an IP address.
func HostSignals(host string) []Signal {
	if addr, err := netip.ParseAddr(host); err == nil {
		// A private address is of no use for phishing people outside that network.
		if addr = addr.Unmap(); addr.IsGlobalUnicast() && !addr.IsPrivate() {
			return []Signal{AddressHost}
		}
		return nil
	}
	var signals []Signal
	if isHomograph(host) {
		signals = append(signals, LookAlike)
	}
	if shorteners[strings.TrimPrefix(host, "www.")] {
		signals = append(signals, Shortener)
	}
	return signals
}

// shorteners are services at which anybody can hide a destination.
var shorteners = map[string]bool{
	"adf.ly": true, "bit.do": true, "bit.ly": true, "bitly.com": true, "buff.ly": true, "clck.ru": true,
	"cutt.ly": true, "dub.sh": true, "goo.gl": true, "goo.su": true, "is.gd": true, "j.mp": true,
	"kutt.it": true, "lnkd.in": true, "ouo.io": true, "ow.ly": true, "qrco.de": true, "rb.gy": true,
	"rebrand.ly": true, "s.id": true, "short.gy": true, "shorturl.at": true, "t.co": true, "t.ly": true,
	"tiny.cc": true, "tinyurl.com": true, "u.to": true, "v.gd": true,
}

// registeredDomain returns the part of a host that one owner registered, or the host if it has none.
func registeredDomain(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	if registered, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return registered
	}
	return host
}
