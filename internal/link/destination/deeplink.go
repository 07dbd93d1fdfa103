package destination

import (
	"slices"
	"strings"

	"hopline/internal/platform/fault"
)

// forbiddenSchemes can begin no destination, whatever the settings say. Each also covers its forms with a
// suffix, like chrome-extension.
var forbiddenSchemes = []string{
	// These run code or carry a document.
	"javascript", "vbscript", "jscript", "livescript", "ecmascript", "mocha", "data", "blob", "jar", "mhtml", "view-source",
	// These read the device or its browser.
	"file", "filesystem", "content", "about", "chrome", "devtools", "resource", "res", "moz", "safari-extension",
	"safari-web-extension", "applewebdata",
	// These open or install from a web address, which would get past the checks of destinations.
	"http", "https", "intent", "android-app", "itms-services", "feed", "googlechrome", "googlechromes", "x-safari",
	"firefox", "microsoft-edge", "opera", "touch-http", "touch-https", "brave", "samsunginternet",
}

// networkSchemes are no app's own, so a deep link cannot have them. An operator can allow them elsewhere.
var networkSchemes = []string{"ftp", "ftps", "sftp", "smb", "ws", "wss"}

// IsWeb reports whether an accepted destination is a web address rather than an app's.
func IsWeb(location string) bool {
	scheme, _ := cutWebScheme(location)
	return scheme != ""
}

// ParseDeepLink is [ParseAny] for an address with an app's own scheme, like shop://item/7.
func ParseDeepLink(raw string) (Destination, *fault.Error) {
	to, refusal := ParseAny(raw)
	if scheme := Scheme(to.URL); inFamily(networkSchemes, scheme) {
		return Destination{}, invalid("A deep link cannot begin with %q. Use the app's own scheme, like shop://item/7, or a web address.", scheme+":")
	}
	return to, refusal
}

// ParseAny is [Parse], but also accepts an address of any other scheme that is not forbidden.
// Of such a destination only the URL is set. The caller decides which schemes it allows.
func ParseAny(raw string) (Destination, *fault.Error) {
	text := strings.TrimFunc(raw, isPadding)
	// Browsers drop tabs and line breaks from a scheme, so those must be refused first.
	if refusal := checkText(text); refusal != nil {
		return Destination{}, refusal
	}
	match := leadingScheme.FindStringSubmatch(text)
	if match == nil || leadingHostPort.MatchString(text) {
		return Parse(text)
	}
	scheme := strings.ToLower(match[1])
	switch {
	case scheme == "http" || scheme == "https":
		return Parse(text)
	case isForbidden(scheme):
		return Destination{}, invalid("The destination begins with %q, which is never allowed. Give a web address, like https://example.com/page.", match[0])
	case len(text) == len(match[0]):
		return Destination{}, invalid("The destination has nothing after %q. Write it in full.", match[0])
	}
	location := escape(text, func(b byte) bool { return needsRepair(b) || b == '"' || b == '<' || b == '>' })
	if refusal := checkEncoded(location); refusal != nil {
		return Destination{}, refusal
	}
	return Destination{URL: location}, nil
}

func isForbidden(scheme string) bool {
	// A single letter is a drive.
	return len(scheme) == 1 || inFamily(forbiddenSchemes, scheme)
}

func inFamily(schemes []string, scheme string) bool {
	return slices.ContainsFunc(schemes, func(base string) bool {
		suffix, found := strings.CutPrefix(scheme, base)
		return found && (suffix == "" || suffix[0] == '-' || suffix[0] == '+')
	})
}
