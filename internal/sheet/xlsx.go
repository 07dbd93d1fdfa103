package sheet

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"hopline/internal/fault"
)

const (
	// maxPartSize bounds what one part of a workbook unpacks to, and maxIndexSize those held in memory.
	maxPartSize  = 4 << 30
	maxIndexSize = 32 << 20
	// maxDirectorySize bounds the list of a workbook's parts, which is also held in memory.
	maxDirectorySize = 1 << 20
)

// workbook reads xlsx by its XML. An iterator over cells' text is not enough: a hyperlink and a
// date's style lie beside the text, and the sheet is too large to load for them.
type workbook struct {
	archive   *zip.Reader
	strings   *sharedStrings
	formats   []numberFormat
	since1904 bool
	meter     Meter
	// held is the memory that its parts may have taken.
	held int
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func openWorkbook(in io.Reader, meter Meter, known func(string) bool) (_ *Reader, err error) {
	r := &Reader{kind: XLSX, scratch: &scratch{meter: meter}}
	defer func() {
		if err != nil {
			_ = r.Close()
		}
	}()
	file, err := r.scratch.create()
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(r.scratch.writer(file), in)
	if err != nil {
		return nil, err
	}
	archive, err := openArchive(file, size)
	if err != nil {
		return nil, damaged(err)
	}
	book := &workbook{archive: archive, meter: meter}
	sheets, err := book.load(r.scratch)
	if err != nil {
		return nil, damaged(err)
	}
	sheet, rows, err := book.choose(sheets)
	if err != nil {
		return nil, damaged(err)
	}

	index, _ := findHeader(rows, known)
	var header []string
	width := usedWidth(rows[max(index, 0):]...)
	if index >= 0 {
		header, rows = rows[index].Cells, rows[index+1:]
	}
	if r.columns, err = nameColumns(header, width); err != nil {
		return nil, err
	}
	r.next = func() (row Row, err error) {
		if len(rows) > 0 {
			row, rows = rows[0], rows[1:]
		} else if row, err = sheet.next(); err != nil {
			return Row{}, damaged(err)
		}
		if usedWidth(row) > width {
			row.Err = badFile("Line %d has a cell to the right of the last column. Give that column a name.", row.Line)
		} else {
			row.Cells = row.Cells[:min(width, len(row.Cells))]
		}
		return row, nil
	}
	return r, nil
}

// damaged blames the file for an error, unless the temporary file's disk is at fault.
func damaged(err error) error {
	_, disk := errors.AsType[*fs.PathError](err)
	if disk || errors.Is(err, io.EOF) || fault.CodeOf(err) != fault.Internal {
		return err
	}
	return badFile("The workbook is damaged or has been cut short (%v). Save it again.", err)
}

type worksheetPart struct{ name, path string }

// load reads what the sheets share, and returns the visible ones.
func (b *workbook) load(scratch *scratch) ([]worksheetPart, error) {
	const main = "xl/workbook.xml"
	var index struct {
		Properties struct {
			Since1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if b.find(main) == nil {
		return nil, badFile("The file is a zip archive, but not an xlsx workbook. Unpack it, or save it as xlsx or CSV.")
	}
	if err := b.decode(main, &index); err != nil {
		return nil, err
	}
	b.since1904 = index.Properties.Since1904
	related, err := b.relationships(main)
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for _, r := range related {
		target := path.Join("xl", r.Target)
		if strings.HasPrefix(r.Target, "/") {
			target = r.Target[1:]
		}
		switch path.Base(r.Type) {
		case "worksheet":
			paths[r.ID] = target
		case "styles":
			err = b.loadFormats(target)
		case "sharedStrings":
			if b.strings == nil {
				err = b.loadStrings(target, scratch)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	var sheets []worksheetPart
	for _, sheet := range index.Sheets {
		if target, ok := paths[sheet.ID]; ok && (sheet.State == "" || sheet.State == "visible") {
			sheets = append(sheets, worksheetPart{sheet.Name, target})
			delete(paths, sheet.ID)
		}
	}
	return sheets, nil
}

// choose returns the sheet that has links, with its first rows. Two are refused, since the
// rows of the second would be left out unseen.
func (b *workbook) choose(parts []worksheetPart) (chosen *worksheet, first []Row, err error) {
	linked := ""
	for _, part := range parts {
		sheet, err := b.openSheet(part.path)
		if err != nil {
			return nil, nil, err
		}
		rows, err := sample(sheet.next)
		if err != nil {
			return nil, nil, err
		}
		hasURL := slices.ContainsFunc(rows, Row.hasURL)
		if hasURL && linked != "" {
			return nil, nil, badFile("The sheets %q and %q both have links. Hide all sheets but one, or save each as a file.", linked, part.name)
		}
		if hasURL {
			linked = part.name
		}
		if hasURL || len(first) == 0 {
			chosen, first = sheet, rows
		}
	}
	if len(first) == 0 {
		return nil, nil, noRows()
	}
	return chosen, first, nil
}

func (b *workbook) relationships(part string) ([]relationship, error) {
	name := path.Join(path.Dir(part), "_rels", path.Base(part)+".rels")
	if b.find(name) == nil {
		return nil, nil
	}
	var list struct {
		All []relationship `xml:"Relationship"`
	}
	err := b.decode(name, &list)
	return list.All, err
}
