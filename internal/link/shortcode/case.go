package shortcode

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold returns the small-letter form that all spellings of a code share. It is stored, so it must not change.
func Fold(code string) string {
	if isASCII(code) {
		return strings.ToLower(code)
	}
	// The way through the capital joins the letters that have two small forms, like σ and ς, or i and ı.
	small := strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, code)
	return norm.NFC.String(strings.ReplaceAll(small, "ß", "ss"))
}

// wordLike matches "faq", "Summer" and "SALE24", and about one in a hundred random codes of seven characters.
var wordLike = regexp.MustCompile(`^(?:[A-Z]+|[A-Z]?[a-z]+|(?:[A-Z]{4,}|[A-Za-z][a-z]{3,})[0-9]+)$`)

// LooksTyped reports whether a code is a word with capitals, as a visitor might spell an alias.
func LooksTyped(code string) bool { return code != Fold(code) && wordLike.MatchString(code) }

// LooksGenerated reports whether a code, after any prefix, looks like a base62 one from Hopline or another
// shortener. The shape is all that an imported code, or one of the first release, shows of its origin.
func LooksGenerated(code string) bool {
	last := code[strings.LastIndexByte(code, '/')+1:]
	return (len(last) <= Random.length() || len(last) == Secret.length()) && strings.Trim(last, base62) == "" && !wordLike.MatchString(last)
}
