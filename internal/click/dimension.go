package click

import (
	"cmp"
	"strings"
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
	// Dimensions is how many there are. A range over it yields each of them.
	Dimensions
)

const (
	// Scanned is the [Source] of a click that came from a QR code.
	Scanned = "qr"
	// Unknown is the label of a value that could not be found.
	Unknown = "(unknown)"
)

// Description holds a dimension's public names.
type Description struct {
	// Name is the dimension's field in a filter, in the click feed and in webhooks.
	Name string
	// Breakdown is its field in the GraphQL type Stats.
	Breakdown string
	// Column is its column in an export of clicks, and its `by` in an export of statistics.
	Column string
	// Empty is the label of its empty value.
	Empty string

	label func(*Labels) *string
}

var descriptions = [Dimensions]Description{
	Referrer: {"referrer", "referrers", "referrer", Unknown, func(l *Labels) *string { return &l.Referrer }},
	Device:   {"device", "devices", "device", Unknown, func(l *Labels) *string { return &l.Device }},
	Browser:  {"browser", "browsers", "browser", Unknown, func(l *Labels) *string { return &l.Browser }},
	OS:       {"operatingSystem", "operatingSystems", "os", Unknown, func(l *Labels) *string { return &l.OperatingSystem }},
	Country:  {"country", "countries", "country", Unknown, func(l *Labels) *string { return &l.Country }},
	City:     {"city", "cities", "city", Unknown, func(l *Labels) *string { return &l.City }},
	Variant:  {"variant", "variants", "variant", "(none)", func(l *Labels) *string { return &l.Variant }},
	Source:   {"source", "sources", "source", "link", func(l *Labels) *string { return &l.Source }},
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
}

// In returns the field for a dimension.
func (l *Labels) In(d Dimension) *string { return descriptions[d].label(l) }

// Traits holds a click's stored value in each dimension. A value that is not known is empty.
type Traits [Dimensions]string

// Describe returns the dimension's public names.
func (d Dimension) Describe() Description { return descriptions[d] }

// Label returns how the APIs show a stored value.
func (d Dimension) Label(value string) string { return cmp.Or(value, descriptions[d].Empty) }

// Value is the inverse of [Dimension.Label]. It recognises the empty value's label in any case.
func (d Dimension) Value(label string) string {
	if strings.EqualFold(label, descriptions[d].Empty) {
		return ""
	}
	return label
}
