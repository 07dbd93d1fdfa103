package fault

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// CheckLine refuses text that is not one line of UTF-8 with at most limit characters.
// what is the name of the field in plain words, for the message.
func CheckLine(field, what, text string, limit int) error {
	if !utf8.ValidString(text) {
		return New(Invalid, "The %s is not valid UTF-8. Send it in that encoding.", what).On(field)
	}
	if n := utf8.RuneCountInString(text); n > limit {
		return New(LimitExceeded, "The %s has %d characters. Shorten it to %d.", what, n, limit).On(field)
	}
	for _, r := range text {
		if unicode.IsControl(r) {
			return New(Invalid, "The %s has the control character %U. Remove it.", what, r).On(field)
		}
	}
	return nil
}

var asSpaces = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

// CheckText is [CheckLine] for text that may have line breaks and tabs.
func CheckText(field, what, text string, limit int) error {
	return CheckLine(field, what, asSpaces.Replace(text), limit)
}
