package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// part streams one XML file of a workbook.
type part struct {
	decoder *xml.Decoder
	in      io.Reader
	// budget is how much may be read before the element at hand ends.
	budget int
}

func (b *workbook) find(name string) *zip.File {
	for _, file := range b.archive.File {
		if strings.EqualFold(file.Name, name) {
			return file
		}
	}
	return nil
}

// open trusts the declared size, because archive/zip fails a part that outgrows it.
// A part holds nothing that needs closing.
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
	p := &part{in: in, budget: maxIndexSize}
	p.decoder = xml.NewDecoder(p)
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
	if p.budget < 0 {
		return 0, badFile("The workbook has a row of over %d MB, which is the most that a row may be.", maxRowSize>>20)
	}
	n, err := p.in.Read(buffer)
	p.budget -= n
	return n, err
}

// next decodes the next element of that name, and returns [io.EOF] after the last.
func (p *part) next(name string, into any) error {
	const maxDepth = 100
	for depth := 0; depth < maxDepth; {
		p.budget = maxRowSize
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
