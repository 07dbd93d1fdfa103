package routing

import (
	"net/url"
	"slices"
	"strings"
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

func withoutScanMarker(query string) string {
	if !IsScan(query) {
		return query
	}
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return pair == ScanMarker }), "&")
}

// UTM holds campaign parameters as plain text. Each that is set is added to whichever destination
// a visitor gets, unless that has the parameter already.
type UTM struct {
	Source   string `bson:"source,omitempty"   json:"source,omitempty"`
	Medium   string `bson:"medium,omitempty"   json:"medium,omitempty"`
	Campaign string `bson:"campaign,omitempty" json:"campaign,omitempty"`
	Term     string `bson:"term,omitempty"     json:"term,omitempty"`
	Content  string `bson:"content,omitempty"  json:"content,omitempty"`
}

// IsZero reports whether no field is set.
func (u UTM) IsZero() bool { return u == UTM{} }

// Or returns u with its empty fields taken from a template.
func (u UTM) Or(template UTM) UTM {
	defaults := template.fields()
	for i, field := range u.fields() {
		if *field == "" {
			*field = *defaults[i]
		}
	}
	return u
}

// Clean trims and checks the fields. Its faults name fields like "utm.source".
func (u UTM) Clean() (UTM, error) {
	var c checker
	u = c.utm(u)
	return u, c.err()
}

var utmNames = [...]string{"source", "medium", "campaign", "term", "content"}

func (u *UTM) fields() [len(utmNames)]*string {
	return [...]*string{&u.Source, &u.Medium, &u.Campaign, &u.Term, &u.Content}
}

func (u UTM) query() string {
	var pairs []string
	for i, field := range u.fields() {
		if *field != "" {
			// Only form decoders read + as a space, and an app may not use one.
			pairs = append(pairs, "utm_"+utmNames[i]+"="+strings.ReplaceAll(url.QueryEscape(*field), "+", "%20"))
		}
	}
	return strings.Join(pairs, "&")
}
