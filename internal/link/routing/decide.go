package routing

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"hopline/internal/link/destination"
	"hopline/internal/visitor"
)

// Visitor is what is known of a request. What is unknown is empty, and meets no condition.
type Visitor struct {
	Time time.Time
	// Country, Device and OS are as the package visitor names them, in any case.
	Country, Device, OS string
	// AcceptLanguage is the header's text.
	AcceptLanguage string
	// Query is the visited URL's raw query, without the "?" and with any scan marker.
	Query string
	// Path is what follows the code in the visited path. It is empty, or one that [destination.CanForward].
	Path string
	// Address and UserAgent only choose the variant.
	Address   netip.Addr
	UserAgent string
}

// Reason says which part of the routes chose the destination. The values are part of the public API.
type Reason string

// The reasons, in the order in which they are tried.
const (
	ByRule     Reason = "RULE"
	ByDeepLink Reason = "DEEP_LINK"
	ByVariant  Reason = "VARIANT"
	ByDefault  Reason = "DEFAULT"
)

// Decision is where a visitor goes, and why.
type Decision struct {
	// URL has the UTM fields, and the forwarded path and query.
	URL string
	// Fallback is set exactly when URL is a deep link with an app's scheme. It is the address to offer beside it.
	Fallback string
	Reason   Reason
	// Rule is the index of the rule, with [ByRule].
	Rule int
	// Variant is the id of the variant, with [ByVariant].
	Variant string
}

// Decide routes a visitor of the link with that id and own destination.
// The id keeps one link's split independent of another's.
func Decide(p *Routes, linkID, url string, v Visitor) Decision {
	d := p.choose(linkID, url, &v)
	d.URL = p.decorate(d.URL, &v)
	if d.Fallback != "" {
		d.Fallback = p.decorate(d.Fallback, &v)
	}
	return d
}

// Track adds a click's id to the addresses.
func (d *Decision) Track(clickID string) {
	d.URL, d.Fallback = destination.AddParameter(d.URL, ClickParameter, clickID), destination.AddParameter(d.Fallback, ClickParameter, clickID)
}

func (r *Routes) choose(linkID, url string, v *Visitor) Decision {
	language := firstLanguage(v.AcceptLanguage)
	for i := range r.Rules {
		if rule := &r.Rules[i]; rule.matches(v, language) {
			return Decision{URL: rule.URL, Reason: ByRule, Rule: i}
		}
	}
	web := Decision{URL: url, Reason: ByDefault}
	if variant := pick(r.Variants, linkID, v); variant != nil {
		web = Decision{URL: variant.URL, Reason: ByVariant, Variant: variant.ID}
	}
	switch deep := r.DeepLinks.on(v.OS); {
	case deep == "":
		return web
	case destination.IsWeb(deep):
		return Decision{URL: deep, Reason: ByDeepLink}
	default:
		return Decision{URL: deep, Fallback: cmp.Or(r.DeepLinks.Fallback, web.URL), Reason: ByDeepLink}
	}
}

func (d DeepLinks) on(system string) string {
	switch {
	case strings.EqualFold(system, visitor.IOS):
		return d.IOS
	case strings.EqualFold(system, visitor.Android):
		return d.Android
	default:
		return ""
	}
}

// decorate adds the owner's parameters first, so that a visitor cannot replace them.
func (r *Routes) decorate(url string, v *Visitor) string {
	if r.ForwardPath {
		url = destination.AddPath(url, v.Path)
	}
	url = destination.AddQuery(url, r.UTM.query())
	if r.ForwardQuery && v.Query != "" {
		url = destination.AddQuery(url, r.forwarded(v.Query))
	}
	return url
}

// Explain puts into words a decision that [Decide] made with these routes.
func (d Decision) Explain(p *Routes) string {
	switch {
	case d.Reason == ByRule:
		return fmt.Sprintf("Rule %d is the first that matches: %s.", d.Rule+1, p.Rules[d.Rule].describe())
	case d.Reason == ByDeepLink:
		return "The link has a deep link for the visitor's operating system."
	case d.Reason == ByVariant:
		return fmt.Sprintf("The visitor's address and user agent fall to the variant %q.", d.Variant)
	case p.Varies():
		return "No rule or deep link applies, so the visitor gets the link's own destination."
	default:
		return "Every visitor gets the link's own destination."
	}
}
