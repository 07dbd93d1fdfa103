package sheet

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	"hopline/internal/platform/fault"
)

const (
	// maxPartSize bounds what one part of a workbook unpacks to, and maxIndexSize those held in memory.
	maxPartSize  = 4 << 30
	maxIndexSize = 32 << 20
	// maxDirectorySize bounds the list of a workbook's parts, which is also held in memory.
	maxDirectorySize = 1 << 20
	// maxKeptSize bounds the memory of a workbook's hyperlinks, merged cells and shared formulas.
	maxKeptSize = 64 << 20
)

// workbook reads xlsx by its XML. An iterator over cells' text is not enough: a hyperlink and a
// date's style lie beside the text, and the sheet is too large to load for them.
type workbook struct {
	archive *zip.Reader
	// strings has the text of cells, and targets those of hyperlinks.
	strings, targets stringTable
	formats          []numberFormat
	since1904        bool
	// uncalculated is set if the program that wrote the workbook asks for its formulas to be worked out.
	uncalculated bool
	meter        Meter
	// held is the memory that it may have taken, and kept is how much of that counts against maxKeptSize.
	held, kept int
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
	book := &workbook{archive: archive, meter: meter, strings: stringTable{scratch: r.scratch}, targets: stringTable{scratch: r.scratch}}
	sheets, err := book.load()
	if err != nil {
		return nil, damaged(err)
	}
	sheet, rows, err := book.choose(sheets)
	if err != nil {
		return nil, damaged(err)
	}
	top := sheet.findTop(rows, known)
	if r.columns, err = nameColumns(top.names, top.width); err != nil {
		return nil, err
	}
	// The sheet is read again, so that a cell merged down from the header gives the data no value.
	data, err := sheet.rowsBelow(top.lastLine)
	if err != nil {
		return nil, damaged(err)
	}
	r.next = func() (Row, error) {
		row, err := data.next()
		if err != nil {
			return Row{}, damaged(err)
		}
		if usedWidth(row) > top.width {
			row.Err = badFile("Line %d has a cell to the right of the last column. Give that column a name.", row.Line)
		} else {
			row.Cells = row.Cells[:min(top.width, len(row.Cells))]
			maps.DeleteFunc(row.Formulas, func(column int, _ string) bool { return column >= top.width })
		}
		return row, nil
	}
	return r, nil
}

// hold counts more memory against the meter.
func (b *workbook) hold(bytes int) error {
	b.held += bytes
	return b.meter.Hold(b.held)
}

// keep is hold for what is remembered from one row to the next.
func (b *workbook) keep(bytes int) error {
	if b.kept += bytes; b.kept > maxKeptSize {
		return badFile("The workbook's hyperlinks, merged cells and formulas need over %d MB of memory. Split it, or save it as CSV.", maxKeptSize>>20)
	}
	return b.hold(bytes)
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
func (b *workbook) load() ([]worksheetPart, error) {
	var index struct {
		Properties struct {
			Since1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	main, err := b.mainPart()
	if err != nil {
		return nil, err
	}
	if err := b.decode(main, &index); err != nil {
		return nil, err
	}
	b.since1904, b.uncalculated = index.Properties.Since1904, index.Calculation.OnLoad
	paths := map[string]string{}
	err = b.eachRelationship(main, maxIndexSize, func(r relationship) error {
		switch target := r.partFrom(main); path.Base(r.Type) {
		case "worksheet":
			paths[r.ID] = target
			return b.hold(mapEntrySize + len(r.ID) + len(target))
		case "styles":
			return b.loadFormats(target)
		case "sharedStrings":
			if b.strings.count == 0 {
				return b.loadStrings(target)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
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
		rows, err := sheet.sample()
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
