package click

import "strconv"

// Imported marks a click that came from a file. It is one byte that says whether the total that
// the click's link was imported with includes the click, and then the run of the import.
type Imported string

const (
	inTotal     = '+'
	besideTotal = '-'
)

// ImportedBy returns the mark of a click that the run adds.
func ImportedBy(run int64, explainsTotal bool) Imported {
	kind := besideTotal
	if explainsTotal {
		kind = inTotal
	}
	return Imported(string(kind) + strconv.FormatInt(run, 36))
}

// ExplainsTotal reports whether the click is one of those in its link's imported total.
func (m Imported) ExplainsTotal() bool { return m != "" && m[0] == inTotal }

// SameRun reports whether one run has added both clicks.
func (m Imported) SameRun(other Imported) bool { return m != "" && other != "" && m[1:] == other[1:] }
