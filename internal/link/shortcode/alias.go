// Package shortcode validates the codes of links, and generates new ones.
//
// A generated code is never a reserved word, but it may already be in use. MongoDB's unique _id
// decides who gets it when the link is inserted. With Redis down, RANDOM codes are generated on
// demand. COMPACT codes need MongoDB once in every thousand.
package shortcode

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"hopline/internal/platform/fault"
)

const (
	// MaxLength is the most characters that a code may have, slashes included.
	MaxLength   = 64
	maxSegments = 4
)

var reservedWords = []string{
	"-", "api", "app", "admin", "graphql", "qr", "rest", "login", "logout", "signup", "static",
	"healthz", "readyz", "metrics", "debug", ".well-known", "robots.txt", "favicon.ico",
}

func reserved(segment string) bool {
	// Every redirect calls this, so cheap checks come before EqualFold. The words are ASCII, so a
	// segment cannot match if it is shorter or begins with another ASCII letter.
	return slices.ContainsFunc(reservedWords, func(word string) bool {
		const lowerCase = 0x20
		return len(segment) >= len(word) && (segment[0]|lowerCase == word[0] || segment[0] >= utf8.RuneSelf) && strings.EqualFold(word, segment)
	})
}

// Alias returns the alias in NFC, or an INVALID_ALIAS fault on the field "alias".
func Alias(typed string) (string, error) {
	alias := norm.NFC.String(typed)
	problem := checkSegments("alias", alias, MaxLength, maxSegments)
	if problem == nil && strings.HasSuffix(alias, ".") {
		problem = refuse("The alias ends in a dot, which a visit would lose. Remove the dot.")
	}
	if problem != nil {
		return "", problem.On("alias")
	}
	return alias, nil
}

// CheckNew refuses an alias that only the links which have it already, here or in an import, may keep.
func CheckNew(alias string) error {
	if strings.EqualFold(alias, "yourls-api.php") {
		return refuse("%q is reserved for the clients of YOURLS. Choose another alias.", alias).On("alias")
	}
	return nil
}

// Prefix returns the segments to put before a generated code of that style, in NFC,
// or an INVALID_ALIAS fault on the field "prefix".
func Prefix(typed string, style Style) (string, error) {
	prefix := norm.NFC.String(typed)
	if problem := checkSegments("prefix", prefix, MaxLength-len("/")-style.length(), maxSegments-1); problem != nil {
		return "", problem.On("prefix")
	}
	return prefix, nil
}

func checkSegments(what, text string, length, segments int) *fault.Error {
	switch {
	case text == "":
		return refuse("The %s is empty. Give one, or leave the field out.", what)
	case !utf8.ValidString(text):
		return refuse("The %s is not valid UTF-8.", what)
	case utf8.RuneCountInString(text) > length:
		return refuse("The %s has %d characters. Shorten it to %d.", what, utf8.RuneCountInString(text), length)
	case strings.Count(text, "/") >= segments:
		return refuse("The %s has %d segments. Use at most %d.", what, strings.Count(text, "/")+1, segments)
	}
	for segment := range strings.SplitSeq(text, "/") {
		if segment == "" {
			return refuse("The %s has an empty segment. Remove the slash at its start or end, or the doubled one.", what)
		}
		if onlyDots(segment) {
			return refuse("The %s has a segment of dots alone, which is not a name. Remove it.", what)
		}
		if r, found := firstInvalidRune([]rune(segment)); found {
			return refuse("The %s cannot have %q (%U) there. Use letters, digits, emoji and - _ . ~", what, r, r)
		}
	}
	if first, _, _ := strings.Cut(text, "/"); reserved(first) {
		return refuse("%q is reserved for Hopline's own pages. Begin the %s with another word.", first, what)
	}
	return nil
}

func onlyDots(segment string) bool { return strings.TrimLeft(segment, ".") == "" }

func refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidAlias, format, args...)
}
