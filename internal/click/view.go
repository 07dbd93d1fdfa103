package click

import "go.mongodb.org/mongo-driver/v2/bson"

// View says what to read of packed clicks. Every view has their positions and times, and which are bots.
type View struct {
	Texts    ColumnSet
	Visitors bool
	// Where leaves out the clicks that fail any of the conditions.
	Where []Condition
}

// Whole is the view of everything.
var Whole = View{Texts: 1<<columnCount - 1, Visitors: true}

// Condition tests a click's text in one column.
type Condition struct {
	Column  Column
	Matches func(text string) bool
}

// ColumnSet has a bit for each of its columns.
type ColumnSet uint64

// Has reports whether the column is in the set.
func (s ColumnSet) Has(column Column) bool { return s&(1<<column) != 0 }

// With returns the set with these columns too.
func (s ColumnSet) With(columns ...Column) ColumnSet {
	for _, column := range columns {
		s |= 1 << column
	}
	return s
}

// Columns returns the columns that hold the dimensions.
func (s DimensionSet) Columns() (columns ColumnSet) {
	for d := range s.All {
		columns = columns.With(d.Column())
	}
	return columns
}

// columns returns those that the view reads or tests.
func (v View) columns() ColumnSet {
	for _, condition := range v.Where {
		v.Texts = v.Texts.With(condition.Column)
	}
	return v.Texts
}

// Union returns a view without conditions that has everything that either view needs.
func (v View) Union(other View) View {
	return View{Texts: v.columns() | other.columns(), Visitors: v.Visitors || other.Visitors}
}

// AddFields adds the fields of a stored [Packed] that the view needs to a MongoDB projection.
func (v View) AddFields(projection bson.M) {
	projection["clicks"], projection["columns."+timesField] = 1, 1
	if v.Visitors {
		projection["columns."+visitorsField] = 1
	}
	for column := range columnCount {
		if v.columns().Has(column) {
			projection["columns."+column.field()] = 1
		}
	}
}
