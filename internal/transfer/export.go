package transfer

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"hopline/internal/fault"
	"hopline/internal/sheet"
)

// Format is the format of an export. The values are part of the public API.
type Format string

// The formats. The empty one is CSV.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

// exported is one row of an export. Marshalled, it is a line of JSON Lines.
type exported interface{ cells() []string }

// table writes an export. It buffers, so an export that is refused before its first row has written nothing.
type table struct {
	csv    *sheet.Writer
	buffer *bufio.Writer
	lines  *json.Encoder
}

func newTable(w io.Writer, format Format, columns []string) (*table, error) {
	switch format {
	case CSV, "":
		t := &table{csv: sheet.NewWriter(w)}
		return t, t.csv.Write(columns)
	case JSONLines:
		t := &table{buffer: bufio.NewWriter(w)}
		t.lines = json.NewEncoder(t.buffer)
		t.lines.SetEscapeHTML(false)
		return t, nil
	default:
		return nil, fault.New(fault.BadRequest, "%.40q is not a format. Use csv or jsonl.", format).On("format")
	}
}

func (t *table) add(row exported) error {
	if t.csv != nil {
		return t.csv.Write(row.cells())
	}
	return t.lines.Encode(row)
}

// finish writes what is buffered, unless the export has failed.
func (t *table) finish(err error) error {
	switch {
	case err != nil:
		return err
	case t.csv != nil:
		return t.csv.Flush()
	default:
		return t.buffer.Flush()
	}
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// countCell is empty for nil.
func countCell(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}
