package sheet

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hopline/internal/platform/fault"
)

const byteOrderMark = "\uFEFF"

// Encoding is a label of the WHATWG Encoding Standard, such as "euc-kr". The empty one is UTF-8.
// A file's byte order mark overrules it.
type Encoding string

// Check refuses a label that names no encoding.
func (e Encoding) Check() error {
	_, err := e.lookUp()
	return err
}

// lookUp returns encoding.Nop for UTF-8, because the UTF-8 decoder would silently replace invalid bytes.
func (e Encoding) lookUp() (encoding.Encoding, error) {
	named, err := htmlindex.Get(string(e))
	switch {
	case e == "" || named == unicode.UTF8:
		return encoding.Nop, nil
	case err != nil:
		return nil, badEncoding("%.40q is not an encoding. Give a label such as windows-1252, euc-kr or shift_jis.", e)
	default:
		return named, nil
	}
}

// decode returns the file as UTF-8, and a check that each line of that must pass.
func (e Encoding) decode(file io.Reader) (io.Reader, textCheck, error) {
	named, err := e.lookUp()
	if err != nil {
		return nil, nil, err
	}
	check := func(line int, text []byte) error {
		switch valid := utf8.Valid(text); {
		case line == 1 && bytes.IndexByte(text, 0) >= 0:
			return badEncoding("Line 1 is not UTF-8, so nothing was imported. Choose the file's encoding, which may be utf-16le, or save it as UTF-8.")
		case !valid && named == encoding.Nop:
			return badEncoding("Line %d is not UTF-8, so nothing was imported. Choose the file's encoding, such as windows-1252, or save it as UTF-8.", line)
		case !valid:
			return badEncoding("Line %d is not UTF-8, though the file's byte order mark says so. Nothing was imported. Write that line again.", line)
		case named != encoding.Nop && bytes.ContainsRune(text, utf8.RuneError):
			return badEncoding("Line %d is not %s, so nothing was imported. Choose the file's encoding, or save it as UTF-8.", line, e)
		default:
			return nil
		}
	}
	return transform.NewReader(file, unicode.BOMOverride(named.NewDecoder())), check, nil
}

// textCheck refuses a whole file for a line that is not in its encoding. The other lines
// cannot be trusted either, since most bytes are some character in most encodings.
type textCheck func(line int, text []byte) error

func badEncoding(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).On("encoding")
}

const (
	sampleCells    = 5
	sampleCellSize = 200
)

// NonUTF8Cells returns the first few cells of a file that are not UTF-8, from which a user can recognise its encoding.
func NonUTF8Cells(file io.Reader) (cells [][]byte) {
	scanner := bufio.NewScanner(file)
	scanner.Buffer(nil, maxRowSize)
	scanner.Split(splitLine)
	for len(cells) < sampleCells && scanner.Scan() {
		if utf8.Valid(scanner.Bytes()) {
			continue
		}
		// No ASCII-compatible encoding uses these bytes inside a multibyte character, so it is safe to split at them.
		for cell := range bytes.FieldsFuncSeq(scanner.Bytes(), func(r rune) bool { return strings.ContainsRune(",;\t\"\r\n", r) }) {
			if len(cells) < sampleCells && !utf8.Valid(cell) {
				start := max(bytes.IndexRune(cell, utf8.RuneError)-sampleCellSize/2, 0)
				cells = append(cells, slices.Clone(cell[start:min(len(cell), start+sampleCellSize)]))
			}
		}
	}
	return cells
}

// Reading is the cells from [NonUTF8Cells] decoded in one encoding.
type Reading struct {
	Encoding Encoding
	Cells    []string
}

// usualEncodings are those in which spreadsheet programs save CSV.
var usualEncodings = []Encoding{
	"windows-1252", "windows-1250", "windows-1251", "windows-1253", "windows-1254", "windows-1255", "windows-1256", "windows-1257",
	"windows-1258", "windows-874", "euc-kr", "shift_jis", "gb18030", "big5", "koi8-r", "macintosh",
}

// Readings returns the cells in each usual encoding that has a character for all of their bytes.
func Readings(cells [][]byte) (readings []Reading) {
	for _, e := range usualEncodings {
		named, _ := e.lookUp() // The labels are known.
		reading := Reading{Encoding: e}
		for _, cell := range cells {
			text, _ := named.NewDecoder().String(string(cell)) // Bad bytes become U+FFFD.
			if len(cell) == sampleCellSize {
				text = strings.TrimRight(text, "\uFFFD") + "…"
			}
			reading.Cells = append(reading.Cells, text)
		}
		if len(cells) > 0 && !strings.ContainsAny(strings.Join(reading.Cells, ""), "\x00\uFFFD") {
			readings = append(readings, reading)
		}
	}
	return readings
}
