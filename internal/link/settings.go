package link

import (
	"cmp"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/destination"
	"hopline/internal/link/routing"
)

// Settings are all that an owner sets on a link. The same type is the input of a create or an edit, a row of
// an import or an export, a version in the history and a part of the stored document.
// A field that is not set has its zero value. Every field has a row in [Fields].
type Settings struct {
	URL        string   `bson:"url,omitempty"        json:"url"`
	Title      string   `bson:"title,omitempty"      json:"title"`
	Tags       []string `bson:"tags,omitempty"       json:"tags"`
	ExternalID string   `bson:"externalId,omitempty" json:"externalId"`
	Metadata   JSON     `bson:"metadata,omitempty"   json:"metadata"`
	// Redirect is the HTTP status: 301, 302, 307 or 308. The default, 302, is stored as zero.
	Redirect  int       `bson:"redirect,omitempty"  json:"redirect"`
	StartsAt  time.Time `bson:"startsAt,omitempty"  json:"startsAt,omitzero"`
	ExpiresAt time.Time `bson:"expiresAt,omitempty" json:"expiresAt,omitzero"`
	MaxClicks int       `bson:"maxClicks,omitempty" json:"maxClicks,omitempty"`
	Disabled  bool      `bson:"disabled,omitempty"  json:"disabled"`
	// FallbackURL takes the visitors of a link that is expired, used up or disabled,
	// and with FallbackWhenBroken those of a link whose destination is dead.
	FallbackURL        string `bson:"fallbackUrl,omitempty"        json:"fallbackUrl,omitempty"`
	FallbackWhenBroken bool   `bson:"fallbackWhenBroken,omitempty" json:"fallbackWhenBroken,omitempty"`

	Extras `bson:"campaign,omitempty"`
}

// Extras holds the settings that most links lack, so that a plain [Target] needs no room for them.
type Extras struct {
	routing.Routes `bson:"plan,omitempty"`
	// PasswordHash is for checking a visitor's attempt. No API shows it.
	PasswordHash string `bson:"password,omitempty" json:"-"`
	Card         Card   `bson:"card,omitempty"     json:"card,omitzero"`
}

// Card is what preview crawlers are shown in place of the destination's own Open Graph tags.
type Card struct {
	Title       string `bson:"title,omitempty"       json:"title,omitempty"`
	Description string `bson:"description,omitempty" json:"description,omitempty"`
	ImageURL    string `bson:"imageUrl,omitempty"    json:"imageUrl,omitempty"`
}

// JSON is a JSON value as text, and is empty for null. It is stored as text, because BSON would alter large numbers and odd keys.
type JSON string

// MarshalJSON writes the value itself, and not a string that holds it.
func (j JSON) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(j, "null")), nil }

// UnmarshalJSON keeps the text of any value.
func (j *JSON) UnmarshalJSON(text []byte) error {
	*j = JSON(text)
	return nil
}

// IsZero reports whether no field is set.
func (s Settings) IsZero() bool { return len(s.ChangesTo(Settings{})) == 0 }

// IsZero reports whether the link is a plain one.
func (e Extras) IsZero() bool { return e.Routes.IsZero() && e.PasswordHash == "" && e.Card.IsZero() }

// IsZero reports whether there is no card.
func (c Card) IsZero() bool { return c == Card{} }

// Protected reports whether only a visitor who gives the password may see a destination.
func (e *Extras) Protected() bool { return e != nil && e.PasswordHash != "" }

// Size returns the bytes that the settings take in MongoDB.
func (s *Settings) Size() int { return len(marshal(s)) }

// Encode returns the extras as BSON, or "" if there are none.
func (e *Extras) Encode() string {
	if e == nil || e.IsZero() {
		return ""
	}
	return string(marshal(e))
}

func marshal(value any) []byte {
	encoded, _ := bson.Marshal(value) // Strings, numbers and times cannot fail.
	return encoded
}

// addresses returns all that a visit can be sent to, the main one first. The block lists, the index of
// hosts and the remote checks all go by it, so a new kind of destination need only be added here.
func (s *Settings) addresses() []string {
	return append([]string{s.URL, s.FallbackURL}, s.routedURLs()...)
}

// URLs returns every address that a visit can be sent to, once, and the main one first.
func (s *Settings) URLs() (urls []string) {
	for _, url := range s.addresses() {
		if url != "" && !slices.Contains(urls, url) {
			urls = append(urls, url)
		}
	}
	return urls
}

// WebURLs returns the web addresses that a visit can be sent to, with their repeats.
func (s *Settings) WebURLs() []string {
	return slices.DeleteFunc(s.addresses(), func(url string) bool { return !destination.IsWeb(url) })
}

// Destinations returns [Settings.WebURLs] parsed, without repeats.
func (s *Settings) Destinations() []destination.Destination {
	var all []destination.Destination
	for _, url := range s.WebURLs() {
		if to, problem := destination.Parse(url); problem == nil && !slices.Contains(all, to) {
			all = append(all, to)
		}
	}
	return all
}

// routedURLs returns the addresses of the rules, variants and deep links, those with an app's scheme too.
func (e *Extras) routedURLs() []string {
	var urls []string
	for _, rule := range e.Rules {
		urls = append(urls, rule.URL)
	}
	for _, variant := range e.Variants {
		urls = append(urls, variant.URL)
	}
	urls = append(urls, e.DeepLinks.IOS, e.DeepLinks.Android, e.DeepLinks.Fallback)
	return slices.DeleteFunc(urls, func(url string) bool { return url == "" })
}

// Weight estimates the bytes that the extras take on the heap.
func (e *Extras) Weight() int {
	if e == nil {
		return 0
	}
	const base, perRule, perEntry = 256, 192, 32
	size := base + len(e.Encode()) + len(e.Variants)*perEntry
	for _, r := range e.Rules {
		size += perRule + perEntry*(len(r.Countries)+len(r.Devices)+len(r.OperatingSystems)+len(r.Languages)+len(r.Parameters))
	}
	return size
}
