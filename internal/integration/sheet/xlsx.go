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
	// maxRetainedSize bounds the memory of a workbook's hyperlinks, merged cells and shared formulas.
	maxRetainedSize = 64 << 20
)

// workbook reads an xlsx file as streams of XML. A "part" is one of the files in its zip archive. The
// package comment explains why no library is used.
type workbook struct {
	archive *zip.Reader
	// strings has the text of cells, and targets those of hyperlinks.
	strings, targets stringTable
	formats          []numberFormat
	since1904        bool
	// uncalculated is set if the workbook asks for its formulas to be calculated on load, so stored results may be wrong.
	uncalculated bool
	meter        Meter
	// reserved is the memory reported to the meter, and retained is the part that counts against maxRetainedSize.
	reserved, retained int
}

func openWorkbook(in io.Reader, meter Meter, known func(string) bool) (_ *Reader, err error) {
	r := &Reader{tempFiles: &tempFiles{meter: meter}}
	defer func() {
		if err != nil {
			_ = r.Close()
		}
	}()
	file, err := r.tempFiles.create()
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(r.tempFiles.writer(file), in)
	if err != nil {
		return nil, err
	}
	archive, err := openArchive(file, size)
	if err != nil {
		return nil, asFileError(err)
	}
	book := &workbook{archive: archive, meter: meter, strings: stringTable{tempFiles: r.tempFiles}, targets: stringTable{tempFiles: r.tempFiles}}
	sheets, err := book.load()
	if err != nil {
		return nil, asFileError(err)
	}
	sheet, rows, err := book.choose(sheets)
	if err != nil {
		return nil, asFileError(err)
	}
	r.book, r.otherSheets = book, slices.DeleteFunc(sheets, func(part worksheetPart) bool { return part.path == sheet.path })
	header := sheet.findSheetHeader(rows, known)
	if r.columns, err = nameColumns(header.names, header.width); err != nil {
		return nil, err
	}
	// The sheet is read again, so that a cell merged down from the header gives the data no value.
	data, err := sheet.rowsBelow(header.lastLine)
	if err != nil {
		return nil, asFileError(err)
	}
	r.next = func() (Row, error) {
		row, err := data.next()
		if err != nil {
			return Row{}, asFileError(err)
		}
		if usedWidth(row) > header.width {
			row.Err = badFile("Line %d has a cell to the right of the last column. Give that column a name.", row.Line)
		} else {
			row.Cells = row.Cells[:min(header.width, len(row.Cells))]
			maps.DeleteFunc(row.Formulas, func(column int, _ string) bool { return column >= header.width })
		}
		return row, nil
	}
	return r, nil
}

// OtherSheet returns the name of a workbook's sheet that is not read, hidden or not, and whose first rows match.
// It returns "" if there is none.
func (r *Reader) OtherSheet(matches func(first []Row) bool) string {
	for _, part := range r.otherSheets {
		// A sheet that is not read may be damaged.
		if rows, _ := (&worksheet{book: r.book, path: part.path}).sample(); matches(rows) {
			return part.name
		}
	}
	return ""
}

// reserve reports additional memory to the meter.
func (b *workbook) reserve(bytes int) error {
	b.reserved += bytes
	return b.meter.Reserve(b.reserved)
}

// reserveRetained is like reserve, for memory that is kept from one row to the next.
func (b *workbook) reserveRetained(bytes int) error {
	if b.retained += bytes; b.retained > maxRetainedSize {
		return badFile("The workbook's hyperlinks, merged cells and formulas need over %d MB of memory. Split it, or save it as CSV.", maxRetainedSize>>20)
	}
	return b.reserve(bytes)
}

// asFileError turns a parsing error into a fault on the file. Faults, io.EOF and disk errors are returned unchanged.
func asFileError(err error) error {
	_, disk := errors.AsType[*fs.PathError](err)
	if disk || errors.Is(err, io.EOF) || fault.CodeOf(err) != fault.Internal {
		return err
	}
	return badFile("The workbook is damaged or has been cut short (%v). Save it again.", err)
}

type worksheetPart struct {
	name, path string
	hidden     bool
}

// load reads the styles and strings that the sheets share, and returns the sheets.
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
			return b.reserve(mapEntrySize + len(r.ID) + len(target))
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
		if target, ok := paths[sheet.ID]; ok {
			sheets = append(sheets, worksheetPart{sheet.Name, target, sheet.State != "" && sheet.State != "visible"})
			delete(paths, sheet.ID)
		}
	}
	return sheets, nil
}

// choose returns the visible sheet that has links, with its first rows. It fails if two sheets have links,
// since the rows of the second would be silently left out.
func (b *workbook) choose(parts []worksheetPart) (chosen *worksheet, first []Row, err error) {
	linked := ""
	for _, part := range parts {
		if part.hidden {
			continue
		}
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
