package link

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"time"

	"hopline/internal/platform/fault"
)

// Field describes one field of [Settings]. Validation, the history, restoring, importing and the inputs
// of both APIs go through [Fields], and name no field themselves.
type Field struct {
	// Name is the field's name in GraphQL, in errors and in the history.
	Name string
	// In returns a pointer to the field.
	In func(*Settings) any
	// Large marks a field that can take many bytes. The history leaves it out where an edit did not change it.
	Large bool
	// OwnerOnly marks a field that no visit needs, which therefore is not read into a [Target].
	OwnerOnly bool

	// path is the field's place in the stored document, if that is not Name.
	path string
	// required refuses null.
	required bool
	// check validates a value that an edit has given, and puts it in its stored form.
	check func(c *checker) error
	// loosens reports whether the change leaves the link open to more visitors. Only a restriction has it.
	loosens func(was, to *Settings, now time.Time) bool
}

// Fields has every field of [Settings], in the order in which errors and the history name them.
var Fields = []Field{
	{Name: "url", In: func(s *Settings) any { return &s.URL }, Large: true, required: true,
		check: func(c *checker) error { return c.destination("url", &c.to.URL, c.was.URL) }},
	{Name: "title", In: func(s *Settings) any { return &s.Title }, Large: true, OwnerOnly: true,
		check: func(c *checker) error { return fault.CheckLine("title", "title", c.to.Title, MaxTitle) }},
	{Name: "tags", In: func(s *Settings) any { return &s.Tags }, Large: true, OwnerOnly: true, check: (*checker).tags},
	{Name: "externalId", In: func(s *Settings) any { return &s.ExternalID }, Large: true, OwnerOnly: true,
		check: func(c *checker) error {
			return fault.CheckLine("externalId", "external id", c.to.ExternalID, maxExternalID)
		}},
	{Name: "metadata", In: func(s *Settings) any { return &s.Metadata }, Large: true, OwnerOnly: true, check: (*checker).metadata},
	{Name: "redirectType", In: func(s *Settings) any { return &s.Redirect }, path: "redirect", required: true, check: (*checker).redirect},
	{Name: "startsAt", In: func(s *Settings) any { return &s.StartsAt },
		check: func(c *checker) error { return checkTime("startsAt", &c.to.StartsAt) },
		loosens: func(was, to *Settings, now time.Time) bool {
			return was.StartsAt.After(now) && to.StartsAt.Before(was.StartsAt)
		}},
	{Name: "expiresAt", In: func(s *Settings) any { return &s.ExpiresAt }, check: (*checker).expiry,
		loosens: func(was, to *Settings, _ time.Time) bool {
			return !was.ExpiresAt.IsZero() && (to.ExpiresAt.IsZero() || to.ExpiresAt.After(was.ExpiresAt))
		}},
	{Name: "maxClicks", In: func(s *Settings) any { return &s.MaxClicks }, check: (*checker).maxClicks,
		loosens: func(was, to *Settings, _ time.Time) bool {
			return was.MaxClicks > 0 && (to.MaxClicks == 0 || to.MaxClicks > was.MaxClicks)
		}},
	{Name: "disabled", In: func(s *Settings) any { return &s.Disabled }, required: true,
		loosens: func(was, to *Settings, _ time.Time) bool { return was.Disabled && !to.Disabled }},
	{Name: "fallbackUrl", In: func(s *Settings) any { return &s.FallbackURL }, Large: true,
		check: func(c *checker) error { return c.destination("fallbackUrl", &c.to.FallbackURL, c.was.FallbackURL) }},
	{Name: "fallbackWhenBroken", In: func(s *Settings) any { return &s.FallbackWhenBroken }, required: true},
	// These five are checked together, by [checker.routes].
	{Name: "rules", In: func(s *Settings) any { return &s.Rules }, path: "campaign.plan.rules", Large: true},
	{Name: "variants", In: func(s *Settings) any { return &s.Variants }, path: "campaign.plan.variants", Large: true},
	{Name: "deepLinks", In: func(s *Settings) any { return &s.DeepLinks }, path: "campaign.plan.deepLinks", Large: true},
	{Name: "utm", In: func(s *Settings) any { return &s.UTM }, path: "campaign.plan.utm", Large: true},
	{Name: "forwardQuery", In: func(s *Settings) any { return &s.ForwardQuery }, path: "campaign.plan.forwardQuery"},

	{Name: "card", In: func(s *Settings) any { return &s.Card }, path: "campaign.card", Large: true, check: (*checker).card},
	// A caller gives [Edit.Password], and never the hash.
	{Name: "password", In: func(s *Settings) any { return &s.PasswordHash }, path: "campaign.password",
		loosens: func(was, to *Settings, _ time.Time) bool {
			return was.Protected() && to.PasswordHash != was.PasswordHash
		}},
	{Name: "trackConversions", In: func(s *Settings) any { return &s.TrackConversions }, path: "campaign.plan.trackConversions"},
	{Name: "forwardPath", In: func(s *Settings) any { return &s.ForwardPath }, path: "campaign.plan.forwardPath"},
}

// FieldNamed returns the row of [Fields] with that name.
func FieldNamed(name string) (Field, bool) {
	if i := fieldIndex(name); i >= 0 {
		return Fields[i], true
	}
	return Field{}, false
}

func fieldIndex(name string) int {
	return slices.IndexFunc(Fields, func(f Field) bool { return f.Name == name })
}

// Path returns the field's place in the stored document, with dots between the levels.
func (f Field) Path() string { return cmp.Or(f.path, f.Name) }

// Copy gives to the value that the field has in from.
func (f Field) Copy(to, from *Settings) { f.value(to).Set(f.value(from)) }

// Stored returns the field's value as BSON, in which nil, empty and zero are the same.
func (f Field) Stored(s *Settings) []byte {
	var alone Settings
	f.Copy(&alone, s)
	return marshal(&alone)
}

func (f Field) value(s *Settings) reflect.Value { return reflect.ValueOf(f.In(s)).Elem() }

// ChangesTo names the fields that would be stored otherwise in other.
func (s Settings) ChangesTo(other Settings) (names []string) {
	for _, f := range Fields {
		// The first test is quick, also for a large field that both share.
		if !reflect.DeepEqual(f.In(&s), f.In(&other)) && !bytes.Equal(f.Stored(&s), f.Stored(&other)) {
			names = append(names, f.Name)
		}
	}
	return names
}
