package store

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"hopline/internal/link"
)

// Each word is an index key, so their length and number are bounded. A title and a code fit whole.
const (
	maxWordLength   = 24
	MaxAddressWords = 32
	maxTextWords    = link.MaxTitle
)

// indexWords returns the words that a search finds a link by, sorted.
func indexWords(codes []string, s *link.Settings) []string {
	utm := s.UTMFor(s.URL).Values()
	return LongestOnly(slices.Concat(
		SplitWords(ReadableAddress(s.URL), MaxAddressWords),
		SplitWords(s.Title, maxTextWords),
		SplitWords(strings.Join(codes, " "), maxTextWords),
		SplitWords(strings.Join(s.Tags, " "), maxTextWords),
		SplitWords(strings.Join(utm[:], " "), MaxAddressWords),
	))
}

// LongestOnly drops repeats, and each word that begins another. Matching is by the start
// of a word, so neither in a link nor in a search do they add anything.
func LongestOnly(words []string) []string {
	slices.Sort(words)
	kept := words[:0]
	for i, word := range words {
		if i+1 == len(words) || !strings.HasPrefix(words[i+1], word) {
			kept = append(kept, word)
		}
	}
	return kept
}

// ReadableAddress returns an address as a person reads it, without what every address has.
func ReadableAddress(address string) string {
	for _, common := range []string{"https://", "http://", "www."} {
		if len(address) > len(common) && strings.EqualFold(address[:len(common)], common) {
			address = address[len(common):]
		}
	}
	if strings.Contains(address, "xn--") {
		end := strings.IndexAny(address+"/", "/:?#")
		if host, err := idna.ToUnicode(address[:end]); err == nil {
			address = host + address[end:]
		}
	}
	return unescape(address)
}

// SplitWords returns the first words of text, folded. Scripts that are written without spaces
// give a word for each character and the one after it, so a search can begin anywhere in them. So does
// Korean, which joins nouns into compounds. Four such characters count as one word against the limit.
func SplitWords(text string, limit int) []string {
	const charactersPerWord = 4
	var words []string
	for rest, characters := []rune(fold(text)), 0; len(rest) > 0 && len(words)-characters+characters/charactersPerWord < limit; {
		length, step := 0, 1
		switch r := rest[0]; {
		case unspaced(r):
			length, characters = 1, characters+1
			if len(rest) > 1 && unspaced(rest[1]) {
				length = 2
			}
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			for step < len(rest) && continuesWord(rest[step]) {
				step++
			}
			length = min(step, maxWordLength)
		case unicode.Is(unicode.So, r) && r != utf8.RuneError:
			length = 1
		}
		if length > 0 {
			words = append(words, string(rest[:length]))
		}
		rest = rest[step:]
	}
	return words
}

func continuesWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)) && !unspaced(r)
}

func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && !unicode.IsDigit(r) && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// optionalMarks are those that people leave out when they type: accents, Hebrew and Arabic vowel
// points, and variation selectors. The marks of other scripts are part of the spelling.
var optionalMarks = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036f, Stride: 1}, {Lo: 0x0591, Hi: 0x05c7, Stride: 1},
	{Lo: 0x064b, Hi: 0x065f, Stride: 1}, {Lo: 0xfe00, Hi: 0xfe0f, Stride: 1},
}}

// plainLetters undoes the accents that Unicode does not decompose.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe")

// fold removes the differences of case, accent and width.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	text = strings.Map(func(r rune) rune {
		if unicode.Is(optionalMarks, r) && unicode.IsMark(r) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(text)))
	return norm.NFC.String(plainLetters.Replace(text))
}
