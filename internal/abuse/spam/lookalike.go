package spam

import (
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// latinTwins are the Cyrillic, Greek and Armenian letters that pass for Latin ones, and
// oddLatin the Latin letters that pass for plainer ones and belong to few alphabets.
const (
	latinTwins = "асԁеһіјӏорԛѕԝхуүѵ" + "αικνορυχϲϳ" + "օսոհզց"
	oddLatin   = "ɑɡɩɪʏᴄᴏᴠᴡᴢ"
)

// looksAlike reports whether a label of the host is spelled to be mistaken for a Latin one.
// A name that is simply written in another script is not.
func looksAlike(host string) bool {
	if !strings.Contains(host, "xn--") {
		return false
	}
	shown, err := idna.Punycode.ToUnicode(host)
	if err != nil {
		return false
	}
	labels := strings.Split(shown, ".")
	top := labels[len(labels)-1]
	for _, label := range labels[:len(labels)-1] {
		latin, twins, others := countLetters(label)
		switch {
		case strings.ContainsAny(label, oddLatin), latin > 0 && twins > 0:
			return true
		case twins > 0 && others == 0 && !homeOfTwins(top):
			return true
		}
	}
	return false
}

func countLetters(label string) (latin, twins, others int) {
	for _, r := range label {
		switch {
		case unicode.Is(unicode.Latin, r):
			latin++
		case strings.ContainsRune(latinTwins, r):
			twins++
		case unicode.IsLetter(r):
			others++
		}
	}
	return latin, twins, others
}

// homeOfTwins reports whether a word of such letters alone is ordinary under a top-level domain.
func homeOfTwins(top string) bool {
	switch top {
	case "am", "bg", "by", "gr", "kz", "mk", "rs", "ru", "su", "ua":
		return true
	}
	return strings.ContainsFunc(top, func(r rune) bool { return r > unicode.MaxASCII })
}
