package sheet

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
)

// rangeSize is about what a hyperlink or a merged range takes in a list that has room to grow.
const rangeSize = 100

// worksheet holds a sheet's hyperlinks and merged ranges, each sorted by first line. The file lists
// them after the rows, so they are read in a separate pass.
type worksheet struct {
	book   *workbook
	path   string
	links  []hyperlink
	merged []cellRange
}

type hyperlink struct {
	cellRange
	// order is its position in the file. Of two on one cell, the later counts.
	order int
	// target is its number in [workbook.targets], or -1 if it stays inside the workbook.
	target int64
	// location is the target's fragment, or a place in the workbook.
	location string
}

func (b *workbook) openSheet(name string) (*worksheet, error) {
	targets := map[string]int64{}
	err := b.eachRelationship(name, maxPartSize, func(r relationship) error {
		if path.Base(r.Type) != "hyperlink" {
			return nil
		}
		targets[r.ID] = b.targets.count
		return cmp.Or(b.reserveRetained(mapEntrySize+len(r.ID)), b.targets.add(r.Target))
	})
	if err != nil {
		return nil, err
	}
	p, err := b.open(name, maxPartSize)
	if err != nil {
		return nil, err
	}
	s := &worksheet{book: b, path: name}
	for err = p.skipRows(); err == nil; {
		var tag xml.StartElement
		if tag, err = p.nextTag(); err == nil {
			err = s.addRange(tag, targets)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.SortFunc(s.links, func(a, b hyperlink) int { return cmp.Compare(a.first.line, b.first.line) })
	slices.SortFunc(s.merged, func(a, b cellRange) int { return cmp.Compare(a.first.line, b.first.line) })
	return s, nil
}

func (s *worksheet) addRange(tag xml.StartElement, targets map[string]int64) error {
	if tag.Name.Local != "mergeCell" && tag.Name.Local != "hyperlink" {
		return nil
	}
	cells, err := parseRange(attribute(tag, "ref"))
	if err != nil || cells.first.column >= maxColumns {
		return err
	}
	if tag.Name.Local == "mergeCell" {
		s.merged = append(s.merged, cells)
		return s.book.reserveRetained(rangeSize)
	}
	link := hyperlink{cellRange: cells, order: len(s.links), target: -1, location: attribute(tag, "location")}
	if target, ok := targets[attribute(tag, "id")]; ok {
		link.target = target
	}
	s.links = append(s.links, link)
	return s.book.reserveRetained(rangeSize + len(link.location))
}

func (b *workbook) address(link hyperlink) (address string, err error) {
	if link.target >= 0 {
		address, err = b.targets.get(link.target)
	}
	if link.location != "" {
		address += "#" + link.location
	}
	return address, err
}
