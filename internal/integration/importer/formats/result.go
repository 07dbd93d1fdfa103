package formats

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// ResultColumns follow a file's own in the result of its import. No other product's export has these names.
var ResultColumns = []string{"hoplineUrl", "hoplineOutcome", "hoplineMessage"}

// IsResultColumn reports whether a column is one of [ResultColumns].
func IsResultColumn(name string) bool { return slices.Contains(ResultColumns, name) }

// Checksum returns the text that ends the message of a [Record.Misread] row in a result file. Such a row looks valid
// there, so a new import uses the checksum to see that it is uncorrected. Saving from a spreadsheet does not change it.
func Checksum(cells []string) string {
	var sum uint32
	for _, cell := range cells {
		_, plain := canonicalCell(strings.TrimSpace(cell), "")
		sum = crc32.Update(sum, crc32.IEEETable, []byte(plain+"\x00"))
	}
	return fmt.Sprintf("(row %08x)", sum)
}

// readResult reads the [ResultColumns] that an earlier import has added, which start at the current column.
func (r *row) readResult() {
	r.Imported = r.cell("")
	message := slices.Index(r.layout.Columns, ResultColumns[2])
	if message >= 0 && strings.HasSuffix(r.Cells[message], ")") && strings.HasSuffix(r.Cells[message], Checksum(r.Cells[:r.column])) {
		r.Err, r.Misread = invalid("file", "The row could not be read the first time, and has not been changed. Mend it, or empty its %s if it is right as it stands.", ResultColumns[2]), true
	}
}
