package visitor

import (
	_ "embed"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// Origin is the kind of network that a visit comes from.
type Origin int

// The kinds of network.
const (
	// Ordinary is any network that is not known to be one of the others.
	Ordinary Origin = iota
	// Hosting is a cloud or a data centre. It has programs, but also people on cloud desktops and VPNs.
	Hosting
	// MailSecurity is a service that opens the links in a mail before its reader does.
	MailSecurity
)

var (
	//go:embed data/hosting.txt
	hostingList string
	//go:embed data/mail-security.txt
	mailSecurityList string

	hostingRanges      = sync.OnceValue(func() ranges { return parseRanges(hostingList) })
	mailSecurityRanges = sync.OnceValue(func() ranges { return parseRanges(mailSecurityList) })
)

// OriginOf classifies an address by its [Network]. The worker is given only the network, and must
// reach the same result as the redirect.
func OriginOf(addr netip.Addr) Origin {
	switch network := Network(addr); {
	case mailSecurityRanges().contain(network):
		return MailSecurity
	case hostingRanges().contain(network):
		return Hosting
	default:
		return Ordinary
	}
}

// IsBare reports whether a request lacks an Accept-Language header of the kind that every browser
// sends. The Sec-Fetch headers are no use for this, since browsers send them only over HTTPS.
func IsBare(acceptLanguage string) bool {
	return acceptLanguage == "" || acceptLanguage == "*" // Node.js sends the star.
}

// From returns the agent, or a bot if the network suggests one. A mail scanner imitates a browser's
// headers well, so every visit from such a network is a bot's. A bare request (see [IsBare]) is a
// bot's only if it comes from a data centre.
func (a Agent) From(origin Origin, bare bool) Agent {
	if origin == MailSecurity || origin == Hosting && bare {
		return Agent{Bot: true}
	}
	return a
}

// ranges are sorted, and do not overlap.
type ranges []addressRange

type addressRange struct{ first, last netip.Addr }

// parseRanges panics on a bad line. The lists are part of the program, and tests read all of them.
func parseRanges(list string) (parsed ranges) {
	for line := range strings.Lines(list) {
		first, last, _ := strings.Cut(strings.TrimSpace(line), " ")
		parsed = append(parsed, addressRange{netip.MustParseAddr(first), netip.MustParseAddr(last)})
	}
	return parsed
}

func (r ranges) contain(addr netip.Addr) bool {
	i, _ := slices.BinarySearchFunc(r, addr, func(one addressRange, addr netip.Addr) int { return one.last.Compare(addr) })
	return i < len(r) && !addr.Less(r[i].first)
}
