package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
)

const (
	// tagSize is about what an XML tag takes in memory once it is decoded, however short it is.
	tagSize = 100
	// mapEntrySize is about what an entry of a map takes, beside the text in it.
	mapEntrySize = 80
	// maxRowTags is several for each of the 16,384 columns that a sheet can have.
	maxRowTags = 100_000
)

// openArchive refuses an archive whose list of parts is too long.
func openArchive(file io.ReaderAt, size int64) (*zip.Reader, error) {
	limited := &limitedReaderAt{file, maxDirectorySize}
	archive, err := zip.NewReader(limited, size)
	limited.left = math.MaxInt64
	return archive, err
}

type limitedReaderAt struct {
	file io.ReaderAt
	left int64
}

func (l *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if l.left -= int64(len(p)); l.left < 0 {
		return 0, badFile("The workbook has too many parts: their list is over %d MB. Save it as CSV.", maxDirectorySize>>20)
	}
	return l.file.ReadAt(p, offset)
}

// part streams one XML file of a workbook.
type part struct {
	decoder *xml.Decoder
	// The decoder reads from buffer, which reads from in through [part.Read].
	buffer *bufio.Reader
	in     io.Reader
	book   *workbook
	// size and tags count the bytes and tags of the current element, which maxSize and maxTags limit.
	size, maxSize, tags, maxTags int
	// held is the memory of its largest element so far.
	reserved int
}

func (b *workbook) find(name string) *zip.File {
	for _, file := range b.archive.File {
		if strings.EqualFold(strings.ReplaceAll(file.Name, `\`, "/"), name) {
			return file
		}
	}
	return nil
}

// open opens a part, which needs no closing. Its declared size can be trusted, because archive/zip enforces it.
func (b *workbook) open(name string, limit uint64) (*part, error) {
	file := b.find(name)
	if file == nil {
		return nil, fmt.Errorf("%s is missing", name)
	}
	if file.UncompressedSize64 > limit {
		return nil, badFile("The workbook is too large: %s unpacks to over %d MB. Save it as CSV.", name, limit>>20)
	}
	in, err := file.Open()
	if err != nil {
		return nil, err
	}
	p := &part{in: in, book: b, maxSize: maxIndexSize, maxTags: maxIndexSize}
	p.buffer = bufio.NewReader(p)
	p.decoder = xml.NewDecoder(p.buffer)
	return p, nil
}

// decode reads a small part whole.
func (b *workbook) decode(name string, into any) error {
	p, err := b.open(name, maxIndexSize)
	if err != nil {
		return err
	}
	if err = p.decoder.Decode(into); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty", name)
	}
	return err
}

func (p *part) Read(buffer []byte) (int, error) {
	if p.size > p.maxSize || p.tags > p.maxTags {
		return 0, badFile("The workbook has a row of over %d MB or %d XML tags, which is the most that a row may be.", maxRowSize>>20, maxRowTags)
	}
	n, err := p.in.Read(buffer)
	p.size, p.tags = p.size+n, p.tags+bytes.Count(buffer[:n], []byte("<"))
	more := max(p.size+tagSize*p.tags-p.reserved, 0)
	p.reserved += more
	if err := p.book.reserve(more); err != nil {
		return 0, err
	}
	return n, err
}

// startElement resets the counts, and limits the next element to the size of a row.
func (p *part) startElement() {
	p.size, p.maxSize, p.tags, p.maxTags = 0, maxRowSize, 0, maxRowTags
}

// next decodes the next element of that name, and returns [io.EOF] after the last.
func (p *part) next(name string, into any) error {
	const maxDepth = 100
	for depth := 0; depth < maxDepth; {
		p.startElement()
		token, err := p.decoder.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local == name {
				return p.decoder.DecodeElement(into, &token)
			}
			depth++
		case xml.EndElement:
			depth--
		}
	}
	return errors.New("its XML is nested too deeply")
}

// eachElement opens a part of at most limit bytes, and calls visit for each element of that name.
func eachElement[T any](b *workbook, part string, limit uint64, name string, visit func(T) error) error {
	p, err := b.open(part, limit)
	if err != nil {
		return err
	}
	for {
		var element T
		if err := p.next(name, &element); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(element); err != nil {
			return err
		}
	}
}

var endOfRows = regexp.MustCompile(`^/([\w.-]+:)?sheetData\s*>`)

// skipRows passes over a sheet's rows without decoding them. Only nextTag can read on from there.
func (p *part) skipRows() error {
	const longestTag = 64
	for {
		p.startElement()
		if _, err := p.buffer.ReadSlice('<'); errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return err
		}
		tag, err := p.buffer.Peek(longestTag)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if bytes.Contains(tag, []byte("sheetData")) && endOfRows.Match(tag) {
			return nil
		}
	}
}

// nextTag returns the next opening tag, and [io.EOF] after the last.
func (p *part) nextTag() (xml.StartElement, error) {
	for {
		p.startElement()
		token, err := p.decoder.RawToken()
		if tag, ok := token.(xml.StartElement); ok || err != nil {
			return tag, err
		}
	}
}

func attribute(tag xml.StartElement, name string) string {
	for _, a := range tag.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
