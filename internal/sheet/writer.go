package sheet

import (
	"encoding/csv"
	"io"
	"strings"
)

// Writer writes CSV whose cells a spreadsheet shows as text, never as formulas.
// A [Reader] gives the cells back as they were.
type Writer struct {
	csv     *csv.Writer
	guarded []string
}

// NewWriter returns a writer of UTF-8 CSV. Its output is buffered until [Writer.Flush].
func NewWriter(w io.Writer) *Writer {
	return &Writer{csv: csv.NewWriter(w)}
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
	return w.csv.Error()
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
