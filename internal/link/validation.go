package link

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"

	"golang.org/x/text/unicode/norm"
)

// The limits of a link's fields. A length is in characters.
const (
	MaxTitle           = 500
	MaxTags            = 50
	MaxTag             = 64
	MaxCodes           = 100
	maxExternalID      = 255
	maxCardTitle       = 200
	maxCardDescription = 500
	// maxMetadata is in bytes, and so is maxSettings, which bounds all of a link's settings together as they are stored.
	maxMetadata = 4096
	maxSettings = 400 << 10
	// lastYear is the last that RFC 3339 can write.
	lastYear = 9999
)

// destination checks a field that holds a destination. It asks local data only.
func (c *checker) destination(field string, url *string, was string) error {
	to, problem := destination.ParseAny(*url)
	switch *url = to.URL; {
	case problem != nil:
		return problem.On(field)
	case to.URL == was:
		return nil // A form may send back what the link already has.
	case c.Blocked:
		return errBlocked.On(field)
	default:
		return c.Screen(field, to)
	}
}

func (c *checker) expiry() error {
	at := &c.to.ExpiresAt
	if err := checkTime("expiresAt", at); err != nil {
		return err
	}
	// A form may send back the expiry that a link already has.
	if unchanged := !at.IsZero() && at.Equal(c.was.ExpiresAt); !at.After(c.Now) && !unchanged && !c.edit.Copied {
		return Invalid("expiresAt", "The expiry has passed. Give a time in the future.")
	}
	return nil
}

// checkTime cuts a time to the milliseconds that MongoDB keeps.
func checkTime(field string, t *time.Time) error {
	if *t = t.UTC().Truncate(time.Millisecond); t.Year() < 1 || t.Year() > lastYear {
		return Invalid(field, "The time must lie in the years 1 to %d, in UTC.", lastYear)
	}
	return nil
}

// ExpireAfter sets the expiry to a lifetime after the link's start, or after now if that is later.
func (s *Settings) ExpireAfter(lifetime time.Duration, now time.Time) error {
	s.ExpiresAt = slices.MaxFunc([]time.Time{now, s.StartsAt}, time.Time.Compare).Add(lifetime)
	return checkTime("expiresAt", &s.ExpiresAt)
}

func (c *checker) tags() (err error) {
	c.to.Tags, err = CheckTags("tags", c.to.Tags)
	return err
}

// NormalTag returns a tag in the form in which it is stored.
func NormalTag(tag string) string { return norm.NFC.String(strings.TrimSpace(tag)) }

// CheckTags returns the tags in their stored form and without repeats, or refuses them as the named field.
func CheckTags(field string, given []string) ([]string, error) {
	var tags []string
	for _, tag := range given {
		if tag = NormalTag(tag); tag == "" {
			return nil, Invalid(field, "A tag is empty. Remove it.")
		}
		if err := fault.CheckLine(field, "tag", tag, MaxTag); err != nil {
			return nil, err
		}
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		if len(tags) > MaxTags {
			return nil, OverLimit(field, "A link can have %d tags. Remove some.", MaxTags)
		}
	}
	return tags, nil
}

// TidyTitle makes any text fit to be a title.
func TidyTitle(title string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(title, ""), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	runes := []rune(strings.Join(words, " "))
	return string(runes[:min(len(runes), MaxTitle)])
}

func (c *checker) metadata() error {
	var compact bytes.Buffer
	switch raw := []byte(cmp.Or(c.to.Metadata, "null")); {
	case json.Compact(&compact, raw) != nil || !utf8.Valid(raw):
		return Invalid("metadata", "The metadata is not valid JSON in UTF-8.")
	case compact.Len() > maxMetadata:
		return OverLimit("metadata", "The metadata has %d bytes as JSON. Shorten it to %d.", compact.Len(), maxMetadata)
	}
	if c.to.Metadata = JSON(compact.String()); c.to.Metadata == "null" {
		c.to.Metadata = ""
	}
	return nil
}

func (c *checker) redirect() error {
	switch c.to.Redirect {
	case http.StatusFound:
		c.to.Redirect = 0
	case http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
	default:
		return Invalid("redirectType", "%d is not a redirect type. Use 301, 302, 307 or 308.", c.to.Redirect)
	}
	return nil
}

func (c *checker) maxClicks() error {
	if c.to.MaxClicks < 1 {
		return Invalid("maxClicks", "The click limit must be 1 or more. Use null for no limit.")
	}
	return nil
}

func (c *checker) card() error {
	card := &c.to.Card
	err := errors.Join(
		fault.CheckLine("card.title", "card's title", card.Title, maxCardTitle),
		fault.CheckLine("card.description", "card's description", card.Description, maxCardDescription),
	)
	if card.ImageURL == "" || card.ImageURL == c.was.Card.ImageURL {
		return err
	}
	image, problem := destination.Parse(card.ImageURL)
	if problem != nil {
		return errors.Join(err, problem.On("card.imageUrl"))
	}
	card.ImageURL = image.URL
	return errors.Join(err, c.Screen("card.imageUrl", image))
}
