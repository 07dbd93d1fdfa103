package link

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
)

// Digests are stored, so each of these must give the same bytes for the same input in every release.
// The fields that a link had in the first release have fixed places. Later ones follow, if they are set.

// Digest is equal for equal settings, whatever the order of their tags and whether or not the link is disabled.
func (s Settings) Digest() []byte {
	numbers := fmt.Sprint(s.Redirect, s.StartsAt.UnixMilli(), s.ExpiresAt.UnixMilli(), s.MaxClicks, s.FallbackWhenBroken)
	first := []string{s.URL, s.FallbackURL, s.Title, s.ExternalID, string(s.Metadata), numbers, s.Encode()}
	return Digest(slices.Concat(first, slices.Sorted(slices.Values(s.Tags)), s.laterFields())...)
}

// Digest identifies an input as it was sent, before validation, whose result depends on the time.
// The argument takes the place of the input's password.
func (in Input) Digest(password string) []byte {
	values := Edit{Settings: in.Settings, Blanks: Blanks{zero: in.Blanks.zero}}
	given := func(name, text string) string {
		if !values.Gives(name) {
			return ""
		}
		return text
	}
	first := []string{
		in.URL, DigestPart(in.Alias), DigestPart(in.Domain), string(in.CodeStyle), DigestPart(in.Prefix), in.Title, in.ExternalID, string(in.Metadata),
		given("startsAt", fmt.Sprint(in.StartsAt.UnixMilli())), given("expiresAt", fmt.Sprint(in.ExpiresAt.UnixMilli())),
		DigestPart(in.ExpiresInDays), given("maxClicks", DigestPart(&in.MaxClicks)), fmt.Sprint(in.ReuseExisting, in.Redirect, in.GivesExpiry()),
		given("fallbackUrl", DigestPart(&in.FallbackURL)), fmt.Sprint(in.FallbackWhenBroken, in.FetchTitle),
		in.Encode(), DigestPart(in.UTMTemplate), password,
	}
	return Digest(slices.Concat(first, in.Tags, in.laterFields())...)
}

// firstFields is how many of [Fields] have fixed places in the digests. A new field goes after them.
const firstFields = 19

func (s *Settings) laterFields() (parts []string) {
	for _, f := range Fields[firstFields:] {
		if stored := f.Stored(s); !bytes.Equal(stored, f.Stored(&Settings{})) {
			parts = append(parts, string(stored))
		}
	}
	return parts
}

// DigestPart formats an optional value for [Digest], so that an empty value differs from nil.
func DigestPart[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf("=%v", *value)
}

// Digest hashes a list of strings to 16 bytes.
func Digest(parts ...string) []byte {
	joined := make([]byte, 0, 512)
	for _, part := range parts {
		joined = append(append(strconv.AppendInt(joined, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(joined)
	return sum[:16]
}
