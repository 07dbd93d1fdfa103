package formats

import (
	"io"
	"slices"

	"hopline/internal/integration/sheet"
	"hopline/internal/visitor"
)

// Reader gives the records of a file in order.
type Reader struct {
	rows   *sheet.Reader
	layout Layout
	dates  dateParser
	// columns holds the column index of each of [fields], or -1.
	columns []int
	// others are the columns that are not imported.
	others []otherColumn
	// limits is the column of Shlink's "meta" object, and imported that of an earlier import's short URLs. Each may be -1.
	limits, imported int
	// clickColumns has the column index of each mapped field, and agents is set, only for a file of clicks.
	clickColumns map[Field]int
	agents       *visitor.Agents
}

// NewReader reads the file that [Survey] made the layout from, from its start.
func NewReader(file io.Reader, layout Layout) (*Reader, error) {
	zone, err := loadZone(layout.TimeZone)
	if err != nil {
		return nil, err
	}
	rows, err := sheet.Open(file, layout.Encoding, isKnownName)
	if err != nil {
		return nil, err
	}
	r := &Reader{rows: rows, layout: layout, dates: dateParser{order: layout.DateOrder, zone: zone}}
	if layout.Kind == Clicks {
		r.clickColumns, r.agents = map[Field]int{}, visitor.NewAgents()
		for _, c := range layout.Mapping {
			r.clickColumns[c.Field] = layout.column(c.Field)
		}
		return r, nil
	}
	for _, f := range fields {
		r.columns = append(r.columns, layout.column(f.field))
	}
	r.others = otherColumns(&layout, rows.IsJSON())
	r.limits, r.imported = -1, slices.Index(layout.Columns, ResultColumns[0])
	if layout.Format == Shlink {
		r.limits = slices.Index(layout.Columns, "meta")
	}
	return r, nil
}

// Next returns the next record, and [io.EOF] after the last. A record stays valid after that.
// That of a click has only its cells, until [Reader.Click] has read it.
func (r *Reader) Next() (Record, error) {
	source, err := r.rows.Next()
	if err != nil {
		return Record{}, err
	}
	if missing := len(r.layout.Columns) - len(source.Cells); missing > 0 {
		source.Cells = append(source.Cells, make([]string, missing)...)
	}
	row := row{
		Record: Record{Line: source.Line, Cells: source.Cells, JSON: source.JSON, Err: source.Err, Misread: source.Err != nil},
		layout: &r.layout,
		source: source,
		dates:  r.dates,
	}
	if row.Err != nil || r.layout.Kind == Clicks {
		return row.Record, nil
	}

	for i, f := range fields {
		if row.column = r.columns[i]; row.column >= 0 {
			row.readCell(f.field, f.onError, f.read)
		}
	}
	if row.column = r.limits; row.column >= 0 {
		row.readCell(fieldExpiresAt, failRow, readShlinkLimits)
	}
	for _, other := range r.others {
		row.column = other.index
		row.readOther(other)
	}
	if row.column = r.imported; row.column >= 0 {
		row.readResult()
	}
	return row.finish(), nil
}

// padding is the whitespace and zero-width characters that pasting leaves around a value.
const padding = "\x00 \t\r\n\u00a0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"

// Skip passes over records without mapping them.
func (r *Reader) Skip(records int) error {
	for range records {
		if _, err := r.rows.Next(); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the reader's temporary files. It does not close the source.
func (r *Reader) Close() error { return r.rows.Close() }
