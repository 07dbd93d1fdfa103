// Package formats turns the rows of a file into link records, or into clicks. It knows the columns of other
// shorteners' exports, and the ways people spell dates, counts and lists.
//
// A file is read twice: [Survey] settles how, and a [Reader] follows that [Layout]. Every row that
// holds anything gives one [Record], in the same order each time. What could be read in two ways
// is a [fault.Error] that names the cause, never a guess. The package uses no store.
package formats

import (
	"encoding/json"
	"time"

	"hopline/internal/link"
)

// Record is one row as a link. A field that the row leaves empty has its zero value.
// Only spelling is checked here: whether a URL or a code is acceptable is for the importer.
type Record struct {
	// Line is where the row starts in the file, from 1.
	Line int
	// Cells is the row as a CSV file would have it: a destination stands in place of its label in a workbook.
	// It has one cell for each of [Layout.Columns], and a ragged row may have more.
	Cells []string
	// JSON is the row's object, if the file is JSON or JSON Lines.
	JSON json.RawMessage
	// Err holds a [fault.Error] for each reason why the row cannot be imported.
	Err error
	// Skip says why the row is left out on purpose, such as having been deleted.
	Skip string
	// Misread means that Cells alone may not show why the row is left out, since a cell too few or a hyperlink may be the cause.
	Misread bool
	// Remarks say what the link loses in the import, such as its password.
	Remarks []Remark
	// Imported is the short URL that an earlier import gave the row, if the file is that import's result.
	Imported string

	link.Settings
	// Blanks has the settings that the row gives, so that they count also if they are false.
	Blanks link.Blanks
	// Codes has the code to show first, then any others. It is empty if one is to be generated.
	Codes []string
	// Domain is the host that the link had, in lower case.
	Domain string
	// Clicks is the total so far, with those that the link had itself imported.
	Clicks    int64
	CreatedAt time.Time
	// Spent is how much of MaxClicks is used, if the row says. Otherwise Clicks are.
	Spent *int64
	// Locked means that the link is disabled only because it had a password.
	Locked bool
	// Enabled means that a cell calls the link active. Disabled overrules it.
	Enabled bool
}

// Remark is what to know of a row that is imported all the same.
type Remark struct {
	// Field is empty for a column that is not imported.
	Field   Field
	Message string
	// Closed marks one which says that the imported link admits no visitor.
	Closed bool
}
