package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

type line struct {
	number int
	// end is the line break, which a quoted cell keeps.
	text, end string
}

// lines splits text at LF, CRLF and CR. Lines can be pushed back to be read again.
type lines struct {
	scanner *bufio.Scanner
	check   textCheck
	count   int
	pending []line
}

func newLines(in io.Reader, check textCheck) *lines {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(make([]byte, headSize), maxRowSize)
	scanner.Split(splitLine)
	return &lines{scanner: scanner, check: check}
}

func splitLine(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n") + 1
	switch {
	case end == 0 && atEOF && len(data) > 0:
		end = len(data)
	case end == 0, end == len(data) && data[end-1] == '\r' && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end-1:], []byte("\r\n")):
		end++
	}
	return end, data[:end], nil
}

func (l *lines) next() (line, error) {
	if len(l.pending) > 0 {
		first := l.pending[0]
		l.pending = l.pending[1:]
		return first, nil
	}
	if l.scanner == nil {
		return line{}, io.EOF
	}
	// The error is checked first, since a scanner returns a partial line when its reader fails.
	more, err := l.scanner.Scan(), l.scanner.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return line{}, tooLong(l.count + 1)
	case err != nil:
		return line{}, err
	case !more:
		return line{}, io.EOF
	}
	l.count++
	if err := l.check(l.count, l.scanner.Bytes()); err != nil {
		return line{}, err
	}
	whole := l.scanner.Text()
	text := strings.TrimRight(whole, "\r\n")
	// Concatenated files have a byte order mark in the middle, and DOS ended a file with Ctrl-Z.
	clean := strings.TrimSuffix(strings.TrimPrefix(text, byteOrderMark), "\x1a")
	return line{number: l.count, text: clean, end: whole[len(text):]}, nil
}

func (l *lines) unread(read []line) {
	l.pending = slices.Concat(read, l.pending)
}

// sample drops empty rows at the start, and returns the next few without consuming them.
func (l *lines) sample() ([]line, error) {
	var read []line
	for size := 0; len(read) < 4*sampleRows && size < maxRowSize; {
		next, err := l.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(read) > 0 || !blank(strings.Trim(next.text, `,;|"`)) {
			read = append(read, next)
			size += len(next.text)
		}
	}
	l.unread(read)
	return read, nil
}
