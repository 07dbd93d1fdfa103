package link

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"hopline/internal/link/shortcode"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	maxTitle      = 500
	maxTags       = 50
	maxTag        = 64
	maxExternalID = 255
	maxMetadata   = 4096
	maxCodes      = 100
	// maxSettings bounds the stored size of all of a link's settings together.
	maxSettings = 400 << 10
	// lastYear is the last that RFC 3339 can write.
	lastYear = 9999
)

// apply checks the fields that are present and writes them to d. It is the one way in for
// an owner's values, so create and edit cannot differ. Absent fields are not checked again:
// a link can still be disabled after its host was listed or its time ran out.
//
// It returns the alias in its stored form, if there is one. After an error, d must be dropped.
func (s *Store) apply(d *document, edit Edit, now time.Time) (alias string, err error) {
	to, before := &d.Settings, d.Settings
	blocked := d.target().Status(now) == Blocked
	err = errors.Join(
		required(edit.URL, "url", into(&to.URL, s.destinationOf("url", before.URL, blocked))),
		optional(edit.FallbackURL, &to.FallbackURL, s.destinationOf("fallbackUrl", before.FallbackURL, blocked)),
		required(edit.FallbackWhenBroken, "fallbackWhenBroken", func(on bool) error { to.FallbackWhenBroken = on; return nil }),
		required(edit.Alias, "alias", into(&alias, shortcode.Alias)),
		optional(edit.Title, &to.Title, textOf("title", "title", maxTitle)),
		optional(edit.Tags, &to.Tags, checkTags),
		optional(edit.ExternalID, &to.ExternalID, textOf("externalId", "external id", maxExternalID)),
		optional(edit.Metadata, &to.Metadata, checkMetadata),
		required(edit.Redirect, "redirectType", into(&to.Redirect, checkRedirect)),
		to.setTimes(edit, now),
		optional(edit.MaxClicks, &to.MaxClicks, checkMaxClicks),
		required(edit.Disabled, "disabled", func(disabled bool) error { d.Disabled = disabled; return nil }),
		s.setCampaign(to, edit, blocked),
	)
	d.askForTitle(edit, before.Title, now)
	if edit.ResetSpent && d.Spent > 0 {
		d.Spent, d.Tickets, d.spentSet = 0, nil, true
	}
	if to.URL != before.URL {
		d.Broken = false
	}
	if blocked && edit.FallbackURL.Present && edit.FallbackURL.Value == nil && before.FallbackURL != "" {
		err = errors.Join(err, frozen("fallbackUrl"))
	}
	if err != nil {
		return alias, err
	}
	return alias, to.checkSize(before)
}

// checkSize lets a link that is already too large change, as long as it does not grow.
func (to *settings) checkSize(before settings) error {
	if len(to.Campaign.orZero().Plan.Rules) == 0 {
		return nil // The limits of the other fields add up to less.
	}
	if size := to.size(); size > maxSettings && size > before.size() {
		return tooMuch("rules", "The link's settings take %d bytes, and the limit is %d. Use fewer or shorter rules.", size, maxSettings)
	}
	return nil
}

// required hands a present field to set, and refuses null.
func required[T any](field Optional[T], name string, set func(T) error) error {
	switch {
	case !field.Present:
		return nil
	case field.Value == nil:
		return invalid(name, "%s cannot be null. Give a value, or leave the field out to keep it.", name)
	default:
		return set(*field.Value)
	}
}

// optional stores a present field's checked value, or the zero value for null.
func optional[T, Stored any](field Optional[T], stored *Stored, check func(T) (Stored, error)) error {
	if field.Value != nil {
		return into(stored, check)(*field.Value)
	}
	if field.Present {
		*stored = *new(Stored)
	}
	return nil
}

func into[T, Stored any](stored *Stored, check func(T) (Stored, error)) func(T) error {
	return func(value T) (err error) {
		*stored, err = check(value)
		return err
	}
}

func (to *settings) setTimes(edit Edit, now time.Time) error {
	expiredAt := to.ExpiresAt
	err := errors.Join(
		optional(edit.StartsAt, &to.StartsAt, timeOf("startsAt")),
		optional(edit.ExpiresAt, &to.ExpiresAt, timeOf("expiresAt")),
	)
	// A form may send back the expiry that a link already has.
	unchanged := !expiredAt.IsZero() && expiredAt.Equal(to.ExpiresAt)
	switch {
	case err != nil:
		return err
	case edit.ExpiresAt.Value != nil && !to.ExpiresAt.After(now) && !unchanged && !edit.mayHaveExpired:
		return invalid("expiresAt", "The expiry has passed. Give a time in the future.")
	case to.ExpiresAt.IsZero() || to.ExpiresAt.After(to.StartsAt):
		return nil
	case edit.ExpiresAt.Present:
		return invalid("expiresAt", "The link would expire before it starts. Give a time after its start.")
	default:
		return invalid("startsAt", "The link would expire before it starts. Give a time before its expiry.")
	}
}

func timeOf(field string) func(time.Time) (time.Time, error) {
	return func(t time.Time) (time.Time, error) {
		if t = mongodb.Storable(t); t.Year() < 1 || t.Year() > lastYear {
			return t, invalid(field, "%s must lie in the years 1 to %d, in UTC.", field, lastYear)
		}
		return t, nil
	}
}

func textOf(field, what string, limit int) func(string) (string, error) {
	return func(text string) (string, error) { return text, fault.CheckLine(field, what, text, limit) }
}

// NormalTag returns a tag in the form in which it is stored.
func NormalTag(tag string) string { return norm.NFC.String(strings.TrimSpace(tag)) }

func checkTags(given []string) ([]string, error) {
	var tags []string
	for _, tag := range given {
		if tag = NormalTag(tag); tag == "" {
			return nil, invalid("tags", "A tag is empty. Remove it.")
		}
		if err := fault.CheckLine("tags", "tag", tag, maxTag); err != nil {
			return nil, err
		}
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		if len(tags) > maxTags {
			return nil, tooMuch("tags", "A link can have %d tags. Remove some.", maxTags)
		}
	}
	return tags, nil
}

func checkMetadata(raw json.RawMessage) (string, error) {
	if len(raw) == 0 {
		return "", nil
	}
	var compact bytes.Buffer
	if json.Compact(&compact, raw) != nil || !utf8.Valid(raw) {
		return "", invalid("metadata", "The metadata is not valid JSON in UTF-8.")
	}
	if compact.Len() > maxMetadata {
		return "", tooMuch("metadata", "The metadata has %d bytes as JSON. Shorten it to %d.", compact.Len(), maxMetadata)
	}
	if compact.String() == "null" {
		return "", nil
	}
	return compact.String(), nil
}

func checkRedirect(status int) (int, error) {
	switch status {
	case http.StatusFound:
		return 0, nil
	case http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return status, nil
	default:
		return 0, invalid("redirectType", "%d is not a redirect type. Use 301, 302, 307 or 308.", status)
	}
}

func checkMaxClicks(n int) (int, error) {
	if n < 1 {
		return 0, invalid("maxClicks", "maxClicks must be 1 or more. Use null for no cap.")
	}
	return n, nil
}

func invalid(field, format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).On(field)
}

func tooMuch(field, format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...).On(field)
}

func aliasTaken(alias string) error {
	return fault.New(fault.AliasTaken, "The alias %q is taken, and a code is never issued twice. Choose another, or recover its link if that is in your trash.", alias).On("alias")
}

func notFound(field string) error {
	return fault.New(fault.NotFound, "The workspace has no link with this %s. It may have been deleted.", field).On(field)
}

// CheckTags refuses tags that no link could have.
func CheckTags(tags []string) error {
	_, err := checkTags(tags)
	return err
}

func checkTagsOn(field string, given []string) ([]string, error) {
	tags, err := checkTags(given)
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return nil, refusal.On(field)
	}
	return tags, err
}
