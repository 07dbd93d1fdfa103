package formats

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"hopline/internal/analytics"
	"hopline/internal/sheet"
)

// Options overrule what [Survey] would find by itself. The zero value overrules nothing.
type Options struct {
	// Mapping names the columns of some fields. An empty name leaves the field out.
	Mapping   []Column
	DateOrder DateOrder
	// TimeZone is the IANA zone of times that name none. It is UTC when empty.
	TimeZone string
}

// Check returns a fault for each option that no file could satisfy.
func (o Options) Check() error {
	var problems []error
	mapped := map[Field]bool{}
	for _, c := range o.Mapping {
		if !slices.Contains(Fields(), c.Field) {
			problems = append(problems, invalid("mapping", "%.40q is not a field. The fields are %v.", c.Field, Fields()))
			break
		}
		if mapped[c.Field] {
			problems = append(problems, invalid("mapping", "The field %s is mapped twice.", c.Field))
			break
		}
		mapped[c.Field] = true
	}
	if o.DateOrder != "" && o.DateOrder != DayFirst && o.DateOrder != MonthFirst {
		problems = append(problems, invalid("dateOrder", "The date order is %s or %s.", DayFirst, MonthFirst))
	}
	_, err := loadZone(o.TimeZone)
	return errors.Join(append(problems, err)...)
}

func loadZone(name string) (*time.Location, error) {
	zone, known := analytics.Zone(cmp.Or(name, "UTC"))
	if !known {
		return nil, invalid("timeZone", "%.60q is not a time zone. Give one such as Europe/Berlin.", name)
	}
	return zone, nil
}

// Plan is how one file is read. It is plain data, to be stored with the file.
type Plan struct {
	Format  Format
	Columns []string
	Mapping []Column
	// DateOrder is empty if no date needs one.
	DateOrder DateOrder
	TimeZone  string
	// Rows is the number of records.
	Rows int
}

// Survey reads a whole file, so that one that is cut short or ambiguous is refused before any
// of it is imported. With a fault on "mapping" or "dateOrder" the plan is filled, to be shown.
func Survey(ctx context.Context, file io.Reader, options Options) (Plan, error) {
	if err := options.Check(); err != nil {
		return Plan{}, err
	}
	rows, err := sheet.Open(file, known)
	if err != nil {
		return Plan{}, err
	}
	defer rows.Close()

	plan := Plan{DateOrder: options.DateOrder, TimeZone: options.TimeZone}
	// JSON's columns are known only at its end, so every column is watched for dates.
	var clues []dateClues
	var firstProblem error
	for ; ; plan.Rows++ {
		if err := ctx.Err(); err != nil {
			return Plan{}, err
		}
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Plan{}, err
		}
		if row.Err != nil {
			firstProblem = cmp.Or(firstProblem, row.Err)
			continue
		}
		for i, cell := range row.Cells {
			if i == len(clues) {
				clues = append(clues, dateClues{})
			}
			clues[i].note(row.Line, cell)
		}
	}
	if plan.Columns = rows.Columns(); len(plan.Columns) == 0 {
		return Plan{}, cmp.Or(firstProblem, invalid("file", "The file has no rows."))
	}
	if err := plan.mapColumns(options); err != nil || plan.DateOrder != "" {
		return plan, err
	}

	var all dateClues
	for _, field := range []Field{fieldCreatedAt, fieldStartsAt, fieldExpiresAt} {
		if index := plan.column(field); 0 <= index && index < len(clues) {
			all.add(clues[index])
		}
	}
	plan.DateOrder, err = all.order()
	return plan, err
}
