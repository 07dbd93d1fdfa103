package blocklist

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLineBytes = 1 << 20
	// maxRowLines is how far to look for the end of a quoted cell.
	maxRowLines = 100
)

// lineScanner reads the lines of a text in UTF-8, or in what its byte order mark names.
type lineScanner struct {
	scanner *bufio.Scanner
	// ahead holds the lines that were looked at but not yet returned.
	ahead []string
	// number is the line number of the last line returned.
	number int
}

func newLineScanner(text io.Reader) *lineScanner {
	scanner := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), maxLineBytes)
	scanner.Split(splitLines)
	return &lineScanner{scanner: scanner}
}

func (s *lineScanner) next() (string, bool) {
	if len(s.ahead) == 0 && !s.readAhead() {
		return "", false
	}
	line := s.ahead[0]
	s.skip(1)
	return line, true
}

func (s *lineScanner) skip(lines int) {
	s.ahead, s.number = s.ahead[lines:], s.number+lines
}

func (s *lineScanner) readAhead() bool {
	if !s.scanner.Scan() {
		return false
	}
	s.ahead = append(s.ahead, s.scanner.Text())
	return true
}

// untilQuote peeks at the next lines, up to the first that could close an open quote. It returns nil if there is none.
func (s *lineScanner) untilQuote() []string {
	for i := 0; i < maxRowLines && (i < len(s.ahead) || s.readAhead()); i++ {
		if strings.Count(s.ahead[i], `"`)%2 == 1 {
			return s.ahead[:i+1]
		}
	}
	return nil
}

// splitLines is [bufio.ScanLines] for lines that may also end in a lone CR.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
