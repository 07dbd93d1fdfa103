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
	guarded []string
}

// NewWriter returns a writer of UTF-8 CSV. The file starts with a byte order mark, without which Excel
// reads it in the system's legacy encoding. The output, that mark too, is buffered until [Writer.Flush].
func NewWriter(w io.Writer) *Writer {
	buffer := bufio.NewWriter(w)
	_, _ = buffer.WriteString("\ufeff") // It fits in the buffer, so this cannot fail.
	return &Writer{buffer: buffer, csv: csv.NewWriter(buffer)}
}

// Write writes one row.
func (w *Writer) Write(cells []string) error {
	w.guarded = w.guarded[:0]
	for _, cell := range cells {
		if needsGuard(cell) {
			cell = "'" + cell
		}
		w.guarded = append(w.guarded, cell)
	}
	return w.csv.Write(w.guarded)
}

// Flush writes what is buffered.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.buffer.Flush() // It also reports any earlier write that failed.
}

// needsGuard looks past apostrophes, so that a cell that only seems guarded gets a guard too
// and reads back unchanged. East Asian spreadsheets take the full-width signs as well.
func needsGuard(cell string) bool {
	for _, r := range strings.TrimLeft(cell, "' ") {
		return strings.ContainsRune("=+-@\t\r\n＝＋－＠", r)
	}
	return false
}

func unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && needsGuard(cell) {
		return cell[1:]
	}
	return cell
}
