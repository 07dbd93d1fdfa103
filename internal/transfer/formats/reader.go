package formats

import (
	"errors"
	"io"
	"strings"

	"hopline/internal/fault"
	"hopline/internal/sheet"
)

// Reader gives the records of a file in order.
type Reader struct {
	rows  *sheet.Reader
	plan  Plan
	dates calendar
	// columns has the column of each of [fields], or -1.
	columns []int
}

// NewReader reads the file that [Survey] made the plan from, from its start.
func NewReader(file io.Reader, plan Plan) (*Reader, error) {
	zone, err := loadZone(plan.TimeZone)
	if err != nil {
		return nil, err
	}
	rows, err := sheet.Open(file, known)
	if err != nil {
		return nil, err
	}
	r := &Reader{rows: rows, plan: plan, dates: calendar{order: plan.DateOrder, zone: zone}}
	for _, f := range fields {
		r.columns = append(r.columns, plan.column(f.field))
	}
	return r, nil
}

// Next returns the next record, and [io.EOF] after the last. A record stays valid after that.
func (r *Reader) Next() (Record, error) {
	source, err := r.rows.Next()
	if err != nil {
		return Record{}, err
	}
	if missing := len(r.plan.Columns) - len(source.Cells); missing > 0 {
		source.Cells = append(source.Cells, make([]string, missing)...)
	}
	row := row{
		Record: Record{Line: source.Line, Cells: source.Cells, JSON: source.JSON, Err: source.Err},
		format: r.plan.Format,
		dates:  r.dates,
	}
	if row.Err != nil {
		return row.Record, nil
	}

	var problems []error
	for i, f := range fields {
		column := r.columns[i]
		if column < 0 {
			continue
		}
		cell := strings.Trim(source.Cells[column], padding)
		if cell == "" || cell == `\N` || cell == "NULL" && r.plan.Format == YOURLS && f.field != fieldCode {
			continue
		}
		row.hyperlink = source.Links[column]
		if err := f.read(&row, cell); err != nil {
			problems = append(problems, invalid(f.field, "%.200q in the column %q %v.", cell, r.plan.Columns[column], err))
		}
	}
	if r.plan.Format == Shlink && row.JSON != nil {
		problems = append(problems, row.readShlinkLimits())
	}
	if row.Err = errors.Join(problems...); row.Err == nil && row.URL == "" {
		row.Err = fault.New(fault.InvalidURL, "The row has no destination URL.").On(string(fieldURL))
	}
	if row.Skip != "" {
		row.Err = nil
	}
	return row.Record, nil
}

// padding is what pasting leaves around a value: spaces of all widths, and none.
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
