package routing

import (
	"slices"
	"strings"

	"hopline/internal/link/destination"
)

// ScanMarker is the parameter that a QR code adds to the short URL. It is never forwarded.
const ScanMarker = "qr=1"

// IsScan reports whether a raw query has the [ScanMarker]. It does not allocate.
func IsScan(query string) bool {
	for pair := range strings.SplitSeq(query, "&") {
		if pair == ScanMarker {
			return true
		}
	}
	return false
}

// ClickParameter is the key under which a link that tracks conversions gives its destination the click's id.
const ClickParameter = "hl_click"

// HasClickID reports whether an address has a [ClickParameter].
func HasClickID(url string) bool {
	return slices.ContainsFunc(strings.Split(destination.Query(url), "&"), isClickID)
}

func isClickID(pair string) bool { return destination.KeyOf(pair) == ClickParameter }

// forwarded returns the part of a visitor's query that goes on to the destination.
func (r *Routes) forwarded(query string) string {
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return pair == ScanMarker || r.TrackConversions && isClickID(pair) })
	return strings.Join(pairs, "&")
}
