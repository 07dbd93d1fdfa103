// Package mention finds a person's e-mail addresses in text, so that they can be erased from files and payloads.
package mention

import (
	"regexp"
	"slices"
	"strings"
)

// Addresses are the addresses of one person. They match in any case, and never as part of a longer address.
type Addresses []string

// candidate matches what may be an address. It also matches JSON's escapes, so that the n of \n does not
// count as an address's first letter.
var candidate = regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\[\\bfnrt]|[\pL\pN_][\pL\pN_.%+'-]*@[\pL\pN.-]*[\pL\pN]`)

func (a Addresses) has(text string) bool {
	return slices.ContainsFunc(a, func(address string) bool { return strings.EqualFold(address, text) })
}

// In reports whether the text has one of the addresses.
func (a Addresses) In(text string) bool {
	return strings.Contains(text, "@") && slices.ContainsFunc(candidate.FindAllString(text, -1), a.has)
}

// Replace returns the text with something else in the place of each of the addresses.
func (a Addresses) Replace(text, with string) string {
	return candidate.ReplaceAllStringFunc(text, func(found string) string {
		if a.has(found) {
			return with
		}
		return found
	})
}
