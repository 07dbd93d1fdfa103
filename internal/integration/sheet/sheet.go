package sheet

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"hopline/internal/platform/fault"
)

const (
	// headSize is how many bytes at the start of a file are used to detect its type.
	headSize = 64 << 10
	// maxRowSize and maxColumns bound the memory of a row.
	maxRowSize = 4 << 20
	maxColumns = 1000
	// maxNameSize keeps the list of columns small enough to store.
	maxNameSize = 500
)

// Row is one row below the header. It stays valid after the next is read.
type Row struct {
	// Line is where the row starts, from 1. Where JSON objects share a line, each counts as one.
	Line int
	// Cells has one cell for each column found so far. A malformed row may have more.
	Cells []string
	// Links has the targets of a workbook's hyperlinks, by column.
	Links map[int]string
	// Computed marks the Links that come from a HYPERLINK formula. Unlike a hyperlink, such a link cannot be stale.
	Computed map[int]bool
	// Formulas has, by column, each formula of a workbook that could not be evaluated. Its cell is empty
	// if the result is unknown, and holds the label if only the target of a HYPERLINK is unknown.
	Formulas map[int]string
	// JSON is the object that the row was read from, if any.
	JSON json.RawMessage
	// Err is a [fault.Error] if the cells cannot be trusted.
	Err error
}

func (r Row) filled() int {
	n := 0
	for _, cell := range r.Cells {
		if !blank(cell) {
			n++
		}
	}
	return n
}

func (r Row) empty() bool {
	return r.Err == nil && len(r.Links)+len(r.Formulas) == 0 && !slices.ContainsFunc(r.Cells, func(cell string) bool { return !blank(cell) })
}

func blank(cell string) bool { return strings.TrimSpace(cell) == "" }

// Reader reads a file's rows in order.
type Reader struct {
	isJSON  bool
	columns []string
	next    func() (Row, error)
	// The rest is a workbook's.
	tempFiles   *tempFiles
	book        *workbook
	otherSheets []worksheetPart
}

// Open reads up to the header. known reports whether a cell is a column name that the caller expects,
// which helps to distinguish the header from a title above it. A workbook is first copied to a temporary
// file, which Close removes. If file is a [Meter], it is told of the memory and disk that the reader uses.
func Open(file io.Reader, encoding Encoding, known func(name string) bool) (*Reader, error) {
	in := bufio.NewReaderSize(file, headSize)
	head, err := peek(in)
	if err != nil {
		return nil, err
	}
	if IsWorkbook(head) {
		return openWorkbook(in, meterOf(file), known)
	}
	if err := checkSignature(head); err != nil {
		return nil, err
	}
	text, check, err := encoding.decode(in)
	if err != nil {
		return nil, err
	}
	in = bufio.NewReaderSize(&meteredText{in: text, meter: meterOf(file)}, headSize)
	if head, err = peek(in); err != nil {
		return nil, err
	}
	if err := checkText(head); err != nil {
		return nil, err
	}
	if jsonStart.Match(head) {
		return openJSON(in, head, check), nil
	}
	return openDelimited(newLines(in, check), known)
}

// IsWorkbook reports whether a file that starts so is read as a workbook.
func IsWorkbook(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// IsJSON reports whether the file is JSON or JSON Lines.
func (r *Reader) IsJSON() bool { return r.isJSON }

// Columns returns the names of the columns, which are distinct. One that has none is "Column 2",
// and the second of a name is "Title (2)". JSON gains a column when a key first appears.
func (r *Reader) Columns() []string { return slices.Clip(r.columns) }

// Next returns the next row that is not empty, and [io.EOF] after the last.
func (r *Reader) Next() (Row, error) {
	for {
		row, err := r.next()
		if err != nil {
			return Row{}, err
		}
		if row.empty() {
			continue
		}
		if missing := len(r.columns) - len(row.Cells); missing > 0 {
			row.Cells = append(row.Cells, make([]string, missing)...)
		}
		return row, nil
	}
}

// Close removes the reader's temporary files. It does not close the source.
func (r *Reader) Close() error {
	if r.tempFiles == nil {
		return nil
	}
	return r.tempFiles.close()
}

func peek(in *bufio.Reader) ([]byte, error) {
	head, err := in.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

func badFile(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).On("file")
}

func noRows() error { return badFile("The file is empty.") }

func tooLong(line int) error {
	return badFile("Line %d is longer than %d MB, which is the most that a row may be.", line, maxRowSize>>20)
}
