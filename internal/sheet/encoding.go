package sheet

import (
	"bufio"
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\uFEFF"

// asUTF8 decodes UTF-16 and UTF-32, and drops a byte order mark.
func asUTF8(in *bufio.Reader, head []byte) *bufio.Reader {
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	var wide encoding.Encoding
	switch {
	case starts(byteOrderMark):
		_, _ = in.Discard(len(byteOrderMark)) // It is buffered.
		return in
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		wide = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"), zeroAtEveryOther(head, 1):
		wide = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case zeroAtEveryOther(head, 0):
		wide = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return in
	}
	return bufio.NewReaderSize(wide.NewDecoder().Reader(in), headSize)
}

// zeroAtEveryOther recognises UTF-16 without a mark: URLs are ASCII, so most high bytes are zero.
func zeroAtEveryOther(head []byte, first int) bool {
	zeros := 0
	for i := first; i < len(head); i += 2 {
		if head[i] == 0 {
			zeros++
		}
	}
	return zeros > len(head)/4
}

// checkText refuses what is not a table in text, by name where it can.
func checkText(head []byte) error {
	const advice = "Save it as CSV, xlsx or JSON."
	head = bytes.TrimSpace(head)
	starts := func(mark string) bool { return bytes.EqualFold(head[:min(len(head), len(mark))], []byte(mark)) }
	switch {
	case len(head) == 0:
		return noRows()
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return badFile("The file is an xls workbook, or has a password. Save it as CSV, or as xlsx without a password.")
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return badFile("The file is compressed with gzip. Unpack it first.")
	case starts("<?xml"), starts("<!doctype"), starts("<html"), starts("<table"):
		return badFile("The file is HTML or XML. " + advice)
	case starts("%PDF"), bytes.IndexByte(head, 0) >= 0 && bytes.ContainsAny(head, "\x01\x02\x03\x04"):
		return badFile("The file is not text. " + advice)
	case wrappedJSON.Match(head):
		return badFile("The file has a comment or a Markdown fence before its JSON. Leave only the JSON.")
	default:
		return nil
	}
}

// decode reads a row as UTF-8, or else as Windows-1252. Each row is judged alone, because the
// first accent may come after a million rows. It is not ok if neither fits: Western words never
// have four accents in a row, while words in other alphabets' code pages have little else.
func decode(raw []byte) (text string, ok bool) {
	if utf8.Valid(raw) {
		return string(raw), true
	}
	var decoded strings.Builder
	ok = true
	run := 0
	for i, b := range raw {
		r := charmap.Windows1252.DecodeByte(b)
		if run++; b < utf8.RuneSelf {
			run = 0
		}
		// Damaged UTF-8 shows by a whole character: a long one, or an accented Latin letter.
		_, size := utf8.DecodeRune(raw[i:])
		if run > 3 || r == utf8.RuneError || size > 2 || size == 2 && b == 0xc3 {
			ok = false
		}
		decoded.WriteRune(r)
	}
	return decoded.String(), ok
}

func badEncoding(line int) error {
	return badFile("Line %d is in an encoding other than UTF-8, UTF-16 or Windows-1252. Save the file as UTF-8.", line)
}
