package shortcode

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxPathBytes bounds what is read as a code. NFC joins at most four characters into one.
const maxPathBytes = 4 * MaxLength * utf8.UTFMax

// FromPath returns the code that a visit to the percent-decoded path asks for, or false if no link can have it.
// It drops invisible characters, and the punctuation that a message glues to the end of a link.
// It does not allocate for an ASCII path.
func FromPath(decodedPath string) (code string, ok bool) {
	code = trimGlued(strings.TrimPrefix(decodedPath, "/"))
	for i := range len(code) {
		if c := code[i]; c != '/' && !isPlainASCII(rune(c)) {
			return fromUnicodePath(code)
		}
	}
	if len(code) > MaxLength || strings.Count(code, "/") >= maxSegments {
		return "", false
	}
	for segment := range strings.SplitSeq(code, "/") {
		if onlyDots(segment) {
			return "", false
		}
	}
	if first, _, _ := strings.Cut(code, "/"); reserved(first) {
		return "", false
	}
	return code, true
}

func fromUnicodePath(path string) (string, bool) {
	if len(path) > maxPathBytes || isASCII(path) {
		return "", false
	}
	code, err := Alias(tidy(path))
	return code, err == nil
}

// tidy drops the invisible characters that are no part of an emoji, and then what is glued to the end.
func tidy(path string) string {
	var kept []rune
	for text := []rune(path); len(text) > 0; {
		n := emojiLength(text)
		if n > 0 || !unicode.In(text[0], unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			kept = append(kept, text[:max(n, 1)]...)
		}
		text = text[max(n, 1):]
	}
	return trimGlued(norm.NFC.String(string(kept)))
}

func trimGlued(path string) string { return strings.TrimRightFunc(path, isGlued) }

// isGlued reports whether a character at the end of a link belongs to the message around it.
func isGlued(r rune) bool {
	if isPlainASCII(r) {
		return r == '.'
	}
	// A few emoji, like ‼, count as punctuation. The listed symbols serve as brackets and quotes.
	return unicode.IsPunct(r) && !unicode.Is(emoji, r) || unicode.IsSpace(r) || strings.ContainsRune("<>`|´＜＞｜～\ufffc", r)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// A Reading is one way to divide a visited path into a code and what follows it.
type Reading struct {
	Code string
	// Rest is the path after the code as it was sent, from its slash on.
	Rest string
	// Beneath means that Rest is more than punctuation, so that only a link which forwards paths can answer.
	Beneath bool
	// Query has the parameters that were attached to the code with "&" in place of "?".
	Query string
	// Preview means that a plus sign follows the code.
	Preview bool
}

// Readings returns the ways to read a path that is still percent-encoded, the longest code first.
func Readings(rawPath string) (readings []Reading) {
	rawPath = strings.TrimPrefix(rawPath, "/")
	head, query, _ := strings.Cut(rawPath, "&")
	if whole := unescape(head); len(whole) <= maxPathBytes {
		whole, preview := strings.CutSuffix(tidy(whole), "+")
		if code, ok := FromPath("/" + whole); ok {
			_, rest := CutSegments(head, strings.Count(code, "/")+1)
			readings = append(readings, Reading{Code: code, Rest: rest, Query: query, Preview: preview})
		}
	}
	for n := min(strings.Count(head, "/"), maxSegments); n > 0; n-- {
		start, rest := CutSegments(rawPath, n)
		code, ok := FromPath("/" + unescape(start))
		if ok && strings.Count(code, "/") == n-1 && !slices.ContainsFunc(readings, func(r Reading) bool { return r.Code == code }) {
			readings = append(readings, Reading{Code: code, Rest: rest, Beneath: true})
		}
	}
	return readings
}

// CutSegments divides a path before its nth slash, if it has one.
func CutSegments(path string, n int) (start, rest string) {
	for i := range len(path) {
		if path[i] == '/' {
			if n--; n == 0 {
				return path[:i], path[i:]
			}
		}
	}
	return path, ""
}

func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}
