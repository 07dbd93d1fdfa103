package routing

import (
	"net/url"
	"slices"
	"strings"

	"hopline/internal/link/destination"
)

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

// UTMOf returns the UTM values in a raw query. Of a key that is repeated, the first value counts.
func UTMOf(query string) (u UTM) {
	if !strings.Contains(query, "utm_") {
		return u
	}
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if name, found := strings.CutPrefix(key, "utm_"); found {
			if i := slices.Index(utmNames[:], name); i >= 0 && *u.fields()[i] == "" {
				*u.fields()[i] = strings.TrimSpace(destination.Unescape(value))
			}
		}
	}
	return u
}

// Values returns the source, medium, campaign, term and content.
func (u UTM) Values() [len(utmNames)]string {
	return [...]string{u.Source, u.Medium, u.Campaign, u.Term, u.Content}
}

// UTMFor returns the UTM values of an address once the routes have added their own.
func (r Routes) UTMFor(url string) UTM { return UTMOf(destination.Query(url)).Or(r.UTM) }
