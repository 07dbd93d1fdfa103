package reputation

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxTextBytes bounds a list, packed or unpacked.
	maxTextBytes = 1 << 30
	maxLineBytes = 1 << 20
	maxEntries   = 10_000_000
)

var errTooLarge = errors.New("it is over 1 GiB or 10,000,000 entries: split it")

// parser reads one list as a stream, so that its text is never in memory.
type parser struct {
	logger *slog.Logger
	emit   func(entry string) error

	bytes, entries int
	skipped        Skipped
	urlhaus        bool
}

// parse emits the entries of a list, which may be packed with zip or gzip.
func (p *parser) parse(content *io.SectionReader) error {
	var magic [4]byte
	_, _ = content.ReadAt(magic[:], 0) // What is too short to read is not an archive.
	var err error
	switch {
	case string(magic[:]) == "PK\x03\x04":
		err = p.parseZip(content)
	case string(magic[:2]) == "\x1f\x8b":
		var text io.Reader
		if text, err = gzip.NewReader(content); err == nil {
			err = p.parseText(text)
		}
	default:
		err = p.parseText(content)
	}
	if p.skipped.Count > maxSkippedLines {
		p.logger.Warn("skipped further block list entries", "lines", p.skipped.Count-maxSkippedLines)
	}
	return err
}

func (p *parser) parseZip(content *io.SectionReader) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return err
	}
	for _, file := range archive.File {
		// macOS adds hidden files of its own.
		if file.FileInfo().IsDir() || strings.HasPrefix(path.Base(file.Name), ".") {
			continue
		}
		text, err := file.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(p.parseText(text), text.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) parseText(text io.Reader) error {
	lines := bufio.NewScanner(decode(text))
	lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	lines.Split(splitLines)
	for number := 1; lines.Scan(); number++ {
		line := lines.Text()
		p.bytes += len(line) + 1
		switch {
		case p.bytes > maxTextBytes || p.entries > maxEntries:
			return errTooLarge
		case strings.IndexByte(line, 0) >= 0:
			return errors.New("it is not plain text: save it as UTF-8 with one host or URL a line")
		case p.entries == 0 && strings.HasPrefix(strings.TrimSpace(line), "<"):
			return errors.New("it is a web page, not a list")
		}
		if err := p.take(line, number); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (p *parser) take(line string, number int) error {
	var entries []string
	var skipped error
	if row := urlhausRow.FindStringSubmatch(line); row != nil {
		p.urlhaus = true
		entries, skipped = parseRow(line, rune(row[1][0]))
	} else {
		entries, skipped = parseLine(line)
	}
	if skipped != nil {
		if p.skipped.Count++; p.skipped.Count <= maxSkippedLines {
			p.skipped.First = append(p.skipped.First, SkippedLine{Line: number, Reason: skipped.Error()})
			p.logger.Warn("skipped a block list entry", "line", number, "reason", skipped)
		}
	}
	for _, entry := range entries {
		p.entries++
		if err := p.emit(entry); err != nil {
			return fmt.Errorf("store it: %w", err)
		}
	}
	return nil
}

// decode returns the text of a file saved as UTF-8 or UTF-16, with or without a byte-order mark.
func decode(text io.Reader) io.Reader {
	buffered := bufio.NewReader(text)
	// Whatever stops the peek also stops the read that follows.
	start, _ := buffered.Peek(2)
	encoding := unicode.UTF8
	// In UTF-16 an ASCII character has a zero byte, and its place gives the byte order.
	switch bytes.IndexByte(start, 0) {
	case 0:
		encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return transform.NewReader(buffered, unicode.BOMOverride(encoding.NewDecoder()))
}

// splitLines is [bufio.ScanLines] for lines that may also end in a lone CR.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
