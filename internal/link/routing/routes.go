// Package routing decides which of a link's destinations a visitor gets, and with which parameters.
//
// The first of these that applies wins: the first matching rule, the deep link for the visitor's
// system, the visitor's variant, the link's own destination. The same routes and visitor give the same
// answer on every server. The package uses no store, clock or network, and keeps nothing of a visitor.
package routing

import (
	"slices"
	"time"
)

// Routes is everything beyond a link's own destination that decides where a visit leads.
// The zero value changes nothing. Store and decide only with one that [Routes.Clean] returned.
type Routes struct {
	Rules     []Rule    `bson:"rules,omitempty"    json:"rules,omitempty"`
	Variants  []Variant `bson:"variants,omitempty" json:"variants,omitempty"`
	DeepLinks DeepLinks `bson:"deepLinks,omitempty" json:"deepLinks,omitzero"`
	UTM       UTM       `bson:"utm,omitempty"      json:"utm,omitzero"`
	// ForwardQuery adds the query of the visited short URL to the destination.
	ForwardQuery bool `bson:"forwardQuery,omitempty" json:"forwardQuery,omitempty"`
	// ForwardPath adds what follows the code in the visited path to the destination's path.
	ForwardPath bool `bson:"forwardPath,omitempty" json:"forwardPath,omitempty"`
	// TrackConversions has the redirect add a [ClickParameter] to the destination.
	TrackConversions bool `bson:"trackConversions,omitempty" json:"trackConversions,omitempty"`
}

// Rule sends the visitors who meet all of its conditions to URL. A list is met by any of its
// entries, and an empty one is no condition.
type Rule struct {
	// Countries are ISO 3166-1 codes, like "GB".
	Countries []string `bson:"countries,omitempty" json:"countries,omitempty"`
	// Devices are "desktop", "mobile" or "tablet".
	Devices []string `bson:"devices,omitempty" json:"devices,omitempty"`
	// OperatingSystems have the names that statistics give, like "iOS".
	OperatingSystems []string `bson:"operatingSystems,omitempty" json:"operatingSystems,omitempty"`
	// Languages are compared with the visitor's first choice. "pt" also matches "pt-BR".
	Languages []string `bson:"languages,omitempty" json:"languages,omitempty"`
	// Parameters must all be in the query of the visited short URL.
	Parameters []Parameter `bson:"parameters,omitempty" json:"parameters,omitempty"`
	// From is inside the window and Until is not. A zero time leaves that end open.
	From  time.Time `bson:"from,omitempty"  json:"from,omitzero"`
	Until time.Time `bson:"until,omitempty" json:"until,omitzero"`
	URL   string    `bson:"url"             json:"url"`
}

// Parameter is a condition on the visitor's query, in decoded text. An empty Value accepts any.
type Parameter struct {
	Name  string `bson:"name"            json:"name"`
	Value string `bson:"value,omitempty" json:"value,omitempty"`
}

// Variant is one arm of a split.
type Variant struct {
	// ID names the variant in statistics, and keeps its visitors on it through edits. [Routes.Clean]
	// derives a missing one from the URL.
	ID  string `bson:"id"  json:"id"`
	URL string `bson:"url" json:"url"`
	// Weight is the variant's share, relative to the others'. Zero pauses it.
	Weight int `bson:"weight" json:"weight"`
}

// DeepLinks lead into apps. IOS and Android are web addresses, or have an app's own scheme.
type DeepLinks struct {
	IOS     string `bson:"ios,omitempty"     json:"ios,omitempty"`
	Android string `bson:"android,omitempty" json:"android,omitempty"`
	// Fallback is the web address for a visitor who lacks the app.
	// Without it, that visitor goes where one on any other system would.
	Fallback string `bson:"fallback,omitempty" json:"fallback,omitempty"`
}

// IsZero reports whether there are none.
func (d DeepLinks) IsZero() bool { return d == DeepLinks{} }

// IsZero reports whether the routes change nothing.
func (r Routes) IsZero() bool {
	return !r.Varies() && r.UTM.IsZero() && !r.ForwardQuery && !r.ForwardPath && !r.TrackConversions
}

// Varies reports whether two requests for the same URL may be sent to different destinations,
// in which case no answer may be cached.
func (r Routes) Varies() bool {
	return len(r.Rules) > 0 || len(r.Variants) > 0 || !r.DeepLinks.IsZero()
}

// NeedsCountry reports whether [Decide] reads [Visitor.Country], which costs a lookup.
func (r Routes) NeedsCountry() bool {
	return slices.ContainsFunc(r.Rules, func(rule Rule) bool { return len(rule.Countries) > 0 })
}
