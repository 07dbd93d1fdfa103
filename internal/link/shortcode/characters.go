package shortcode

import (
	"slices"
	"unicode"
)

const (
	joiner     = '\u200d'
	textStyle  = '\ufe0e'
	emojiStyle = '\ufe0f'
	keycap     = '\u20e3'
	blackFlag  = '\U0001f3f4'
	cancelTag  = '\U000e007f'
)

// emoji holds the characters that can begin an emoji. The blocks from U+1F000 are taken whole,
// so that next year's emoji work.
var emoji = &unicode.RangeTable{
	R16: []unicode.Range16{
		{0x00a9, 0x00ae, 5}, {0x203c, 0x2049, 13}, {0x2122, 0x2139, 23}, {0x2194, 0x2199, 1},
		{0x21a9, 0x21aa, 1}, {0x231a, 0x231b, 1}, {0x2328, 0x2328, 1}, {0x23cf, 0x23cf, 1},
		{0x23e9, 0x23f3, 1}, {0x23f8, 0x23fa, 1}, {0x24c2, 0x24c2, 1}, {0x25aa, 0x25ab, 1},
		{0x25b6, 0x25c0, 10}, {0x25fb, 0x25fe, 1}, {0x2600, 0x2767, 1}, {0x2795, 0x2797, 1},
		{0x27a1, 0x27bf, 15}, {0x2934, 0x2935, 1}, {0x2b05, 0x2b07, 1}, {0x2b1b, 0x2b1c, 1},
		{0x2b50, 0x2b55, 5}, {0x3030, 0x303d, 13}, {0x3297, 0x3299, 2},
	},
	R32: []unicode.Range32{
		{0x1f000, 0x1f0ff, 1}, {0x1f170, 0x1f171, 1}, {0x1f17e, 0x1f17f, 1}, {0x1f18e, 0x1f18e, 1},
		{0x1f191, 0x1f19a, 1}, {0x1f1e6, 0x1f64f, 1}, {0x1f680, 0x1f6ff, 1}, {0x1f7e0, 0x1f7ff, 1},
		{0x1f90c, 0x1f9ff, 1}, {0x1fa70, 0x1faff, 1},
	},
}

// isPlainASCII reports whether r is an ASCII character that a segment may have.
func isPlainASCII(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_' || r == '.' || r == '~'
}

// firstInvalidRune returns the first character that is not allowed at its place in a segment. An
// invisible one is allowed only inside an emoji, or two aliases could look the same.
func firstInvalidRune(segment []rune) (rune, bool) {
	inWord := false
	for len(segment) > 0 {
		if n := emojiLength(segment); n > 0 {
			segment, inWord = segment[n:], false
			continue
		}
		switch r := segment[0]; {
		case unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector):
			return r, true
		case unicode.IsLetter(r), unicode.IsDigit(r), unicode.Is(unicode.Nl, r), unicode.IsMark(r) && inWord:
			inWord = true
		case isPlainASCII(r):
			inWord = false
		default:
			return r, true
		}
		segment = segment[1:]
	}
	return 0, false
}

// emojiLength returns how many characters make up the emoji at the start of text, if one is there.
func emojiLength(text []rune) int {
	at := func(i int) rune {
		if i < len(text) {
			return text[i]
		}
		return 0
	}
	// The keycap # is left out: a browser would take the rest of the link for a fragment.
	if first := text[0]; '0' <= first && first <= '9' || first == '*' {
		if at(1) == emojiStyle && at(2) == keycap {
			return 3
		}
		return 0
	}
	if !unicode.Is(emoji, text[0]) {
		return 0
	}
	// A region's flag spells its name in tag characters.
	if end := slices.Index(text, cancelTag); text[0] == blackFlag && end > 1 && !slices.ContainsFunc(text[1:end], notTag) {
		return end + 1
	}
	n := 1
	if at(n) == emojiStyle || at(n) == textStyle {
		n++
	}
	if at(n) == joiner && unicode.Is(emoji, at(n+1)) {
		n += 1 + emojiLength(text[n+1:])
	}
	return n
}

func notTag(r rune) bool { return r < '\U000e0020' || r >= cancelTag }
