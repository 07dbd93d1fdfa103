package destination

import (
	"fmt"
	"slices"
	"strings"
)

// contactSchemes write to or call someone. Every installation allows them.
var contactSchemes = []string{"mailto", "tel", "sms"}

// Scheme returns the scheme of an accepted destination, in lower case.
func Scheme(location string) string {
	scheme, _, _ := strings.Cut(location, ":")
	return strings.ToLower(scheme)
}

// IsContact reports whether an accepted destination is a mailto:, tel: or sms: address.
func IsContact(location string) bool { return slices.Contains(contactSchemes, Scheme(location)) }

// FurtherScheme returns the name of a scheme that an operator wants to allow, or says why none may.
func FurtherScheme(text string) (string, error) {
	scheme := strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(text, "//"), ":"))
	switch {
	case leadingScheme.FindString(scheme+":") != scheme+":":
		return "", fmt.Errorf("%q is not the name of a scheme, like spotify", text)
	case scheme == "http" || scheme == "https":
		return "", fmt.Errorf("%s needs no listing", scheme)
	case isForbidden(scheme):
		return "", fmt.Errorf("%s: can run code, read a visitor's device or hide a web address, and is never allowed", scheme)
	}
	return scheme, nil
}
