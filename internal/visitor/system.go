package visitor

import (
	"slices"
	"strings"

	"hopline/internal/platform/sliceutil"
)

// The systems that have deep links.
const (
	Android = "Android"
	IOS     = "iOS"
)

const (
	chromeOS = "ChromeOS"
	linux    = "Linux"
	macOS    = "macOS"
	windows  = "Windows"
	freeBSD  = "FreeBSD"
	openBSD  = "OpenBSD"
	netBSD   = "NetBSD"
)

// systems lists each one before those that it imitates or is built on.
var systems = []rule{
	named("Windows Phone", "windows phone", "windows mobile", "windows ce", "iemobile"),
	named("KaiOS", "kaios/"),
	named("HarmonyOS", "harmonyos", "openharmony"),
	named("Tizen", "tizen"),
	named("webOS", "webos", "web0s"),
	named("BlackBerry", "blackberry", "bb10", "rim tablet"),
	named("Symbian", "symbian", "symbos"),
	named("tvOS", "tvos", "appletv", "apple tv"),
	named("PlayStation", "playstation"),
	named("Nintendo", "nintendo"),
	named(chromeOS, " cros "),
	named(IOS, "(iphone;", "(ipad;"), // Outlook says Android on these too.
	named(Android, "android", "; adr ", " silk/", "fban/fb4a"),
	// Chrome, Firefox and Edge keep their iOS names when an iPad presents itself as a Mac.
	named(IOS, "iphone", "ipad", "ipod", "(ios", ";ios", " ios ", " ios/", "crios/", "fxios/", "edgios/"),
	named(windows, "windows", "win32", "win64", "winnt", "win98", "win95"),
	named(macOS, "macintosh", "mac os", "macos", "mac_powerpc"),
	named(freeBSD, "freebsd"),
	named(openBSD, "openbsd"),
	named(netBSD, "netbsd"),
	named(linux, "linux", "ubuntu"),
}

// Systems returns every name that [Agent.OS] can have, sorted.
func Systems() []string {
	names := sliceutil.Map(systems, func(system rule) string { return system.name })
	slices.Sort(names)
	return slices.Compact(names)
}

func systemOf(text string) string {
	name := firstMatch(systems, text)
	if name != "" || !strings.Contains(text, "darwin/") {
		return name
	}
	// An app on Apple's network library names only the kernel, and on a Mac the processor too.
	if containsAny(text, "x86_64", "i386", "arm64") {
		return macOS
	}
	return IOS
}

const (
	desktop = "desktop"
	mobile  = "mobile"
	tablet  = "tablet"
)

// Devices returns every name that [Agent.Device] can have.
func Devices() []string { return []string{desktop, mobile, tablet} }

// tvAndConsoleTokens identify televisions and consoles, which are neither desktop, mobile nor tablet.
var tvAndConsoleTokens = []string{
	"smart-tv", "smarttv", "smart tv", "googletv", "android tv", "appletv", "hbbtv", "bravia", "crkey",
	"; aft", "roku", "web0s", "xbox", "playstation", "nintendo",
}

func deviceOf(text, system string) string {
	switch {
	case containsAny(text, tvAndConsoleTokens...):
		return ""
	case system != windows && containsAny(text, "ipad", "tablet", "kindle"): // Desktop Windows says "Tablet PC".
		return tablet
	case system == IOS && strings.Contains(text, "macintosh") && !strings.Contains(text, "iphone"):
		return tablet
	case system == IOS || containsAny(text, "mobi", "phone", "opera mini", "ucweb", "midp", "blackberry", "symbian"):
		return mobile
	}
	switch system {
	case Android:
		// A phone's browser says Mobile and a tablet's does not. An app's own agent says neither.
		if strings.HasPrefix(text, "mozilla/") {
			return tablet
		}
		return mobile
	case windows, macOS, linux, chromeOS, freeBSD, openBSD, netBSD:
		return desktop
	default:
		return ""
	}
}
