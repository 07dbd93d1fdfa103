package formats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hopline/internal/click/stats"
	"hopline/internal/integration/sheet"
)

// Options overrule what [Survey] would find by itself. The zero value overrules nothing.
type Options struct {
	Kind Kind
	// Mapping names the columns of some fields. An empty name leaves the field out.
	Mapping   []Column
	DateOrder DateOrder
	// TimeZone is the IANA zone of times that name none. It is UTC when empty.
	TimeZone string
	Encoding sheet.Encoding
	// Now tells which dates have passed.
	Now time.Time
}

// Check returns a fault for each option that no file could satisfy.
func (o Options) Check() error {
	var problems []error
	mapped := map[Field]bool{}
	for _, c := range o.Mapping {
		if !slices.Contains(o.Kind.Fields(), c.Field) {
			problems = append(problems, invalid("mapping", "%.40q is not a field. The fields are %v.", c.Field, o.Kind.Fields()))
			break
		}
		if mapped[c.Field] {
			problems = append(problems, invalid("mapping", "The field %q is mapped twice.", c.Field.words()))
			break
		}
		mapped[c.Field] = true
	}
	if o.DateOrder != "" && !slices.Contains(dateOrders[:], o.DateOrder) {
		problems = append(problems, invalid("dateOrder", "The date order is %s, %s or %s.", DayFirst, MonthFirst, YearFirst))
	}
	_, err := loadZone(o.TimeZone)
	return errors.Join(append(problems, err, o.Encoding.Check())...)
}

func loadZone(name string) (*time.Location, error) {
	zone, known := stats.Zone(cmp.Or(name, "UTC"))
	if !known {
		return nil, invalid("timeZone", "%.60q is not a time zone. Give one such as Europe/Berlin.", name)
	}
	return zone, nil
}

// Survey reads a whole file and returns its layout, so that a truncated or ambiguous file is refused before any
// of it is imported. With a fault on "mapping" or "dateOrder" it still returns the layout, for the preview.
func Survey(ctx context.Context, file io.Reader, options Options) (Layout, error) {
	return survey(ctx, file, options, false)
}

// survey takes a partial file as far as it can be read.
func survey(ctx context.Context, file io.Reader, options Options, partial bool) (Layout, error) {
	if err := options.Check(); err != nil {
		return Layout{}, err
	}
	rows, err := sheet.Open(file, options.Encoding, isKnownName)
	if err != nil {
		return Layout{}, err
	}
	defer rows.Close()

	layout := Layout{DateOrder: options.DateOrder, TimeZone: options.TimeZone, Encoding: options.Encoding, Now: options.Now}
	// The mapping is known only after the last row, since JSON can add columns, so statistics are kept for every column.
	var columnInfo []columnStats
	var firstProblem error
	for ; ; layout.Rows++ {
		if err := ctx.Err(); err != nil {
			return Layout{}, err
		}
		row, err := rows.Next()
		if errors.Is(err, io.EOF) || err != nil && partial && layout.Rows > 0 {
			break
		} else if err != nil {
			return Layout{}, err
		}
		if row.Err != nil {
			firstProblem = cmp.Or(firstProblem, row.Err)
			continue
		}
		for i, cell := range row.Cells {
			if i == len(columnInfo) {
				columnInfo = append(columnInfo, columnStats{})
			}
			columnInfo[i].note(row, i, cell)
		}
	}
	if layout.Columns = rows.Columns(); len(layout.Columns) == 0 {
		return Layout{}, cmp.Or(firstProblem, invalid("file", "The file has no rows."))
	}
	layout.addressSheet = rows.OtherSheet(mostlyHaveAddresses)
	columnInfo = append(columnInfo, make([]columnStats, max(len(layout.Columns)-len(columnInfo), 0))...)
	if err := layout.mapColumns(options, columnInfo); err != nil {
		return layout, err
	}
	layout.ByHand = layout.ByHand && !rows.IsJSON()
	layout.remark(columnInfo, rows.IsJSON())
	return layout, layout.orderDates(columnInfo)
}

// sampledCells is how many of a column's cells are examined to decide whether it holds URLs.
const sampledCells = 200

// columnStats is what [Survey] has seen of one column.
type columnStats struct {
	// first is the first cell that is not empty.
	first string
	// sampled counts the cells examined, urls the URLs among them, and addresses the URLs and bare host names.
	sampled, urls, addresses int
	// visitors counts the IP addresses among them.
	visitors int
	dates    orderEvidence
}

func (c *columnStats) note(row sheet.Row, column int, cell string) {
	c.dates.note(row.Line, cell)
	if c.sampled == sampledCells {
		return
	}
	if cell = strings.Trim(cell, padding); cell == "" {
		return
	}
	if c.sampled++; c.first == "" {
		c.first = fmt.Sprintf("%.200s", cell)
	}
	switch {
	case sheet.StartsAsURL(strings.ToLower(cell)) || row.Links[column] != "" || row.Formulas[column] != "":
		c.urls++
		c.addresses++
	case isVisitor(cell):
		c.visitors++
	case isHost(cell):
		c.addresses++
	}
}

func (c *columnStats) holdsURLs() bool { return 2*c.urls > c.sampled }

func (c *columnStats) holdsAddresses() bool { return 2*c.addresses > c.sampled }
