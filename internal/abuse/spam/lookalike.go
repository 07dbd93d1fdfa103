package spam

import (
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// homoglyphs are the Cyrillic, Greek and Armenian letters that look like Latin ones. latinHomoglyphs
// are rare Latin letters that look like ASCII ones.
const (
	homoglyphs      = "асԁеһіјӏорԛѕԝхуүѵ" + "αικνορυχϲϳ" + "օսոհզց"
	latinHomoglyphs = "ɑɡɩɪʏᴄᴏᴠᴡᴢ"
)

// isHomograph reports whether a label of the host is spelled to be mistaken for a Latin one.
// A name that is simply written in another script is not.
func isHomograph(host string) bool {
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
		latin, lookalikes, others := countLetters(label)
		switch {
		case strings.ContainsAny(label, latinHomoglyphs), latin > 0 && lookalikes > 0:
			return true
		case lookalikes > 0 && others == 0 && !usesNonLatinScript(top):
			return true
		}
	}
	return false
}

func countLetters(label string) (latin, lookalikes, others int) {
	for _, r := range label {
		switch {
		case unicode.Is(unicode.Latin, r):
			latin++
		case strings.ContainsRune(homoglyphs, r):
			lookalikes++
		case unicode.IsLetter(r):
			others++
		}
	}
	return latin, lookalikes, others
}

// usesNonLatinScript reports whether names written wholly in another script are normal under a top-level domain.
func usesNonLatinScript(top string) bool {
	switch top {
	case "am", "bg", "by", "gr", "kz", "mk", "rs", "ru", "su", "ua":
		return true
	}
	return strings.ContainsFunc(top, func(r rune) bool { return r > unicode.MaxASCII })
}
