package blocklist

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path"
	"strings"
)

const (
	// maxTextBytes bounds the size of a list, both compressed and uncompressed.
	maxTextBytes = 1 << 30
	maxEntries   = 10_000_000
	// parserVersion is part of a list's digest. Raise it when the same text gives other entries,
	// so that lists which have not changed are read again.
	parserVersion = "2"
)

var errTooLarge = errors.New("it is over 1 GiB or 10,000,000 entries: split it")

// parser reads one list as a stream, so that its text is never in memory.
type parser struct {
	logger *slog.Logger
	emit   func(entry string) error

	bytes, entries int
	skipped        Skipped
	// rules counts those skipped lines that are well-formed filter rules.
	rules   int
	urlhaus bool
}

// parse emits the entries of a list, which may be packed with zip or gzip.
func (p *parser) parse(content *io.SectionReader) error {
	var magic [4]byte
	_, _ = content.ReadAt(magic[:], 0) // A file that is too short to read is not an archive.
	var err error
	switch {
	case string(magic[:]) == "PK\x03\x04":
		err = p.parseZip(content)
	case string(magic[:2]) == "\x1f\x8b":
		var text io.Reader
		if text, err = gzip.NewReader(content); err == nil {
			err = p.parseText(text, "")
		}
	default:
		err = p.parseText(content, "")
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
		if err := errors.Join(p.parseText(text, fmt.Sprintf("%.200s", strings.ToValidUTF8(file.Name, "\ufffd"))), text.Close()); err != nil {
			return err
		}
	}
	return nil
}

// parseText parses one file. The name is that of a file in a zip archive, and otherwise empty.
func (p *parser) parseText(text io.Reader, name string) error {
	lines := newLineScanner(text)
	var file lineParser
	for line, more := lines.next(); more; line, more = lines.next() {
		number := lines.number
		entries, skipped := file.parse(line)
		if errors.Is(skipped, errOpenQuote) {
			// A quoted cell may span lines. If joining the next lines gives no valid row, only this line is skipped.
			rest := lines.untilQuote()
			row := line + "\n" + strings.Join(rest, "\n")
			if found, err := file.parse(row); !errors.Is(err, errOpenQuote) && !errors.Is(err, errBadQuotes) {
				line, entries, skipped = row, found, err
				lines.skip(len(rest))
			}
		}
		p.bytes += len(line) + 1
		switch {
		case p.bytes > maxTextBytes || p.entries > maxEntries:
			return errTooLarge
		case strings.IndexByte(line, 0) >= 0:
			return errors.New("it is not plain text: save it as UTF-8 with one host or URL a line")
		case p.entries == 0 && strings.HasPrefix(strings.TrimSpace(line), "<"):
			return errors.New("it is a web page, not a list")
		case skipped != nil:
			p.skip(name, number, skipped)
		}
		p.urlhaus = p.urlhaus || urlhausRow.MatchString(line)
		for _, entry := range entries {
			p.entries++
			if err := p.emit(entry); err != nil {
				return fmt.Errorf("store it: %w", err)
			}
		}
	}
	return lines.scanner.Err()
}

func (p *parser) skip(file string, line int, reason error) {
	if errors.Is(reason, errExceptionRule) || errors.Is(reason, errNarrowRule) {
		p.rules++
	}
	if p.skipped.Count++; p.skipped.Count <= maxSkippedLines {
		p.skipped.First = append(p.skipped.First, SkippedLine{File: file, Line: line, Reason: reason.Error()})
		p.logger.Warn("skipped a block list entry", "line", line, "reason", reason)
	}
}
