package formats

import (
	"cmp"
	"slices"
	"time"

	"hopline/internal/integration/sheet"
	"hopline/internal/link"
)

// Layout says how one file is read. It is stored with the import, so that every worker reads the file in the same way.
type Layout struct {
	// Kind is empty in the layout of an earlier release, whose files all held links.
	Kind   Kind   `bson:"kind,omitempty"`
	Format Format `bson:"format"`
	// ByHand is set if the file is a table that is neither a known product's export nor the result of an import.
	ByHand  bool     `bson:"byhand"`
	Columns []string `bson:"columns"`
	Mapping []Column `bson:"mapping"`
	// DateOrder is empty if no date in the file is ambiguous without it.
	DateOrder DateOrder `bson:"dateorder"`
	// ColumnOrders holds, for each column, the date order that its own cells prove, or "".
	ColumnOrders []DateOrder    `bson:"columnorders"`
	TimeZone     string         `bson:"timezone"`
	Encoding     sheet.Encoding `bson:"encoding"`
	Now          time.Time      `bson:"now"`
	// Rows is the number of records.
	Rows int `bson:"rows"`
	// Remarks describe what the import leaves out of the file as a whole. The importer stores them with its own.
	Remarks []string `bson:"-"`
	// addressSheet names a sheet that is not imported, and has IP addresses.
	addressSheet string
}

// ColumnOf returns the name of a field's column, or "".
func (p *Layout) ColumnOf(field Field) string {
	for _, c := range p.Mapping {
		if c.Field == field {
			return c.Name
		}
	}
	return ""
}

// column returns the index of a field's column, or -1.
func (p *Layout) column(field Field) int {
	if name := p.ColumnOf(field); name != "" {
		return slices.Index(p.Columns, name)
	}
	return -1
}

// NotExportedColumn is the column of Hopline's CSV that lists what a link has and the file does not.
const NotExportedColumn = "notExported"

// jsonOnlyKeys are the keys of Hopline's JSON that the importer takes from the object itself.
var jsonOnlyKeys = func() []string {
	keys := []string{"passwordHash", "anyCase"}
	for _, f := range link.Fields {
		if f.Name != "redirectType" && !slices.Contains(Fields(), Field(f.Name)) {
			keys = append(keys, f.Name)
		}
	}
	return keys
}()

// imports reports whether a column's cells get into the links.
func (p *Layout) imports(column string, inJSON bool) bool {
	return IsResultColumn(column) || slices.ContainsFunc(p.Mapping, func(c Column) bool { return c.Name == column }) ||
		p.Kind == Clicks && followsFromOthers(column) ||
		p.Format == Shlink && column == "meta" || p.Format == Hopline && inJSON && slices.Contains(jsonOnlyKeys, column)
}

func (p *Layout) remark(columnInfo []columnStats, inJSON bool) {
	var leftOut []string
	for i, name := range p.Columns {
		if columnInfo[i].sampled > 0 && !p.imports(name, inJSON) && name != NotExportedColumn {
			leftOut = append(leftOut, name)
		}
	}
	if len(leftOut) > 0 {
		p.Remarks = append(p.Remarks, "These columns are not imported: "+listed(leftOut)+".")
	}
	if p.Kind == Clicks && p.Format == YOURLS && p.TimeZone == "" {
		p.Remarks = append(p.Remarks, "YOURLS's times name no zone, and are read as UTC. If its server had another, set the import's time zone.")
	}
	if p.Kind == Links && p.Format == Hopline && !inJSON && !slices.Contains(p.Columns, NotExportedColumn) {
		p.Remarks = append(p.Remarks, "Hopline's CSV has no rules, variants, deep links, UTM fields or cards. To move those, export the links as JSON Lines.")
	}
}

// orderDates detects the date order from the date columns that are imported, unless the caller has set it.
func (p *Layout) orderDates(columnInfo []columnStats) error {
	p.ColumnOrders = make([]DateOrder, len(p.Columns))
	for i := range p.ColumnOrders {
		p.ColumnOrders[i], _ = columnInfo[i].dates.order() // An ambiguous order is left empty.
	}
	if p.DateOrder != "" {
		return nil
	}
	var all orderEvidence
	for _, field := range []Field{fieldCreatedAt, fieldStartsAt, fieldExpiresAt, fieldAt} {
		if index := p.column(field); index >= 0 {
			all.add(columnInfo[index].dates)
		}
	}
	var err error
	p.DateOrder, err = all.order()
	return err
}

// orderOf returns the order for the dates of a column that is not imported.
func (p *Layout) orderOf(column int) DateOrder {
	if column < len(p.ColumnOrders) {
		return cmp.Or(p.ColumnOrders[column], p.DateOrder)
	}
	return p.DateOrder
}
