package click

import (
	"cmp"
	"slices"
	"strings"

	"hopline/internal/visitor"
)

// Dimension is a property of a click by which statistics are broken down and filtered.
// This file is its one description: storage, filters, the APIs, webhooks and exports all read it.
type Dimension int

// The dimensions. Packed clicks and summaries store these numbers, so a new one goes last.
const (
	Referrer Dimension = iota
	Device
	Browser
	OS
	Country
	City
	// Variant is the id of the variant that the visitor was sent to.
	Variant
	// Source is [Scanned], or empty for a link that was followed.
	Source
	// Site, Channel and Domain follow from the rest of a click: see [List.derive].
	Site
	Channel
	Domain
	UTMSource
	UTMMedium
	UTMCampaign
	UTMTerm
	UTMContent
	// Dimensions is how many there are. A range over it yields each of them.
	Dimensions
)

const (
	// Scanned is the [Source] of a click that came from a QR code.
	Scanned = "qr"
	// Unknown is the label of a value that could not be found.
	Unknown = "(unknown)"
	// None is the label of a variant or a UTM value that a click does not have.
	None = "(none)"
	// Other is the value under which a breakdown sums all the values past its limit. No click has it.
	Other = "(other)"
)

// Description holds a dimension's public names.
type Description struct {
	// Name is the dimension's field in a filter, in the click feed and in webhooks.
	Name string
	// Column is its column in an export of clicks, and its `by` in an export of statistics.
	Column string
	// empty is the label of its empty value.
	empty string

	label func(*Labels) *string
}

var descriptions = [Dimensions]Description{
	Referrer:    {"referrer", "referrer", Unknown, func(l *Labels) *string { return &l.Referrer }},
	Device:      {"device", "device", Unknown, func(l *Labels) *string { return &l.Device }},
	Browser:     {"browser", "browser", Unknown, func(l *Labels) *string { return &l.Browser }},
	OS:          {"operatingSystem", "os", Unknown, func(l *Labels) *string { return &l.OperatingSystem }},
	Country:     {"country", "country", Unknown, func(l *Labels) *string { return &l.Country }},
	City:        {"city", "city", Unknown, func(l *Labels) *string { return &l.City }},
	Variant:     {"variant", "variant", None, func(l *Labels) *string { return &l.Variant }},
	Source:      {"source", "source", "link", func(l *Labels) *string { return &l.Source }},
	Site:        {"site", "site", visitor.Direct, func(l *Labels) *string { return &l.Site }},
	Channel:     {"channel", "channel", "direct", func(l *Labels) *string { return &l.Channel }},
	Domain:      {"domain", "domain", "", func(l *Labels) *string { return &l.Domain }},
	UTMSource:   {"utmSource", "utmSource", None, func(l *Labels) *string { return &l.UTMSource }},
	UTMMedium:   {"utmMedium", "utmMedium", None, func(l *Labels) *string { return &l.UTMMedium }},
	UTMCampaign: {"utmCampaign", "utmCampaign", None, func(l *Labels) *string { return &l.UTMCampaign }},
	UTMTerm:     {"utmTerm", "utmTerm", None, func(l *Labels) *string { return &l.UTMTerm }},
	UTMContent:  {"utmContent", "utmContent", None, func(l *Labels) *string { return &l.UTMContent }},
}

// Labels holds a label in each dimension. A label is a value as the APIs show it, which differs
// from the stored value only when that is empty. GraphQL and webhooks use these fields as they are.
type Labels struct {
	Referrer        string `json:"referrer"`
	Device          string `json:"device"`
	Browser         string `json:"browser"`
	OperatingSystem string `json:"operatingSystem"`
	Country         string `json:"country"`
	City            string `json:"city"`
	Source          string `json:"source"`
	Variant         string `json:"variant"`
	Site            string `json:"site"`
	Channel         string `json:"channel"`
	Domain          string `json:"domain"`
	UTMSource       string `json:"utmSource"`
	UTMMedium       string `json:"utmMedium"`
	UTMCampaign     string `json:"utmCampaign"`
	UTMTerm         string `json:"utmTerm"`
	UTMContent      string `json:"utmContent"`
}

// In returns the field for a dimension.
func (l *Labels) In(d Dimension) *string { return descriptions[d].label(l) }

// Traits holds a click's stored value in each dimension. A value that is not known is empty.
type Traits [Dimensions]string

// Describe returns the dimension's public names.
func (d Dimension) Describe() Description { return descriptions[d] }

// DimensionNamed returns the dimension with that name or column, however its words are joined:
// "utmSource", "utm_source" and "UTM_SOURCE" are the same.
func DimensionNamed(name string) (Dimension, bool) {
	name = strings.ReplaceAll(name, "_", "")
	i := slices.IndexFunc(descriptions[:], func(d Description) bool { return strings.EqualFold(name, d.Name) || strings.EqualFold(name, d.Column) })
	return Dimension(i), i >= 0
}

// DimensionSet has a bit for each of its dimensions.
type DimensionSet uint32

// EveryDimension is the set of them all.
const EveryDimension DimensionSet = 1<<Dimensions - 1

// Set returns the set of only this dimension.
func (d Dimension) Set() DimensionSet { return 1 << d }

// Has reports whether the dimension is in the set.
func (s DimensionSet) Has(d Dimension) bool { return s&d.Set() != 0 }

// All yields the set's dimensions in order.
func (s DimensionSet) All(yield func(Dimension) bool) {
	for d := range Dimensions {
		if s.Has(d) && !yield(d) {
			return
		}
	}
}

// Labeller converts between stored values and labels.
type Labeller struct {
	// DefaultDomain is the label of the empty [Domain].
	DefaultDomain string
}

// Label returns how the APIs show a stored value.
func (l Labeller) Label(d Dimension, value string) string {
	return cmp.Or(value, descriptions[d].empty, l.DefaultDomain)
}

// Value is the inverse of [Labeller.Label]. It recognises the empty value's label in any case.
func (l Labeller) Value(d Dimension, label string) string {
	if strings.EqualFold(label, l.Label(d, "")) {
		return ""
	}
	return cutValue(label)
}

// Labels returns the label of each value. They are copies, so they keep no packed clicks in memory.
func (l Labeller) Labels(traits *Traits) (labels Labels) {
	for d, value := range traits {
		*labels.In(Dimension(d)) = l.Label(Dimension(d), strings.Clone(value))
	}
	return labels
}
