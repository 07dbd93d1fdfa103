package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
	"strings"
)

// Writer writes CSV whose cells a spreadsheet shows as text, never as formulas.
// A [Reader] gives the cells back as they were.
type Writer struct {
	buffer  *bufio.Writer
	csv     *csv.Writer
	escaped []string
}

// NewWriter returns a writer of UTF-8 CSV. The file starts with a byte order mark, without which Excel
// reads it in the system's legacy encoding. The output, that mark too, is buffered until [Writer.Flush].
func NewWriter(w io.Writer) *Writer {
	buffer := bufio.NewWriter(w)
	_, _ = buffer.WriteString("\ufeff") // It fits in the buffer, so this cannot fail.
	return &Writer{buffer: buffer, csv: csv.NewWriter(buffer)}
}

// Write writes one row. numbers are its last cells. They are no user's text, so a negative one stays a number.
func (w *Writer) Write(cells []string, numbers ...string) error {
	w.escaped = w.escaped[:0]
	for _, cell := range cells {
		if needsEscape(cell) {
			cell = "'" + cell
		}
		w.escaped = append(w.escaped, cell)
	}
	return w.csv.Write(append(w.escaped, numbers...))
}

// Flush writes what is buffered.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.buffer.Flush() // It also reports any earlier write that failed.
}

// needsEscape reports whether a spreadsheet could run a cell as a formula. It skips leading apostrophes, so that a cell
// that looks escaped is escaped again and reads back unchanged. East Asian spreadsheets also accept full-width signs.
func needsEscape(cell string) bool {
	for _, r := range strings.TrimLeft(cell, "' ") {
		return strings.ContainsRune("=+-@\t\r\n＝＋－＠", r)
	}
	return false
}

func unescapeFormula(cell string) string {
	if strings.HasPrefix(cell, "'") && needsEscape(cell) {
		return cell[1:]
	}
	return cell
}
