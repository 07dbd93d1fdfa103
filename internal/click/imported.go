package click

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
)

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

// Builder makes a list of clicks that stores each text once. The zero value is empty.
type Builder struct {
	List
	// Bytes is the length of those texts.
	Bytes int
	codes map[string]Code
}

// Add appends a click, and keeps none of its memory.
func (b *Builder) Add(c *Click) {
	if b.codes == nil {
		b.codes = map[string]Code{}
	}
	r := Row{At: c.At, Visitor: c.Visitor, Bot: c.Bot}
	for column, text := range c.texts() {
		if r.Codes[column] = b.codes[text]; r.Codes[column] == 0 && text != "" {
			text = strings.Clone(text)
			r.Codes[column], b.Bytes = b.NewCode(text), b.Bytes+len(text)
			b.codes[text] = r.Codes[column]
		}
	}
	b.Rows = append(b.Rows, r)
}

// StoreImported stores clicks from a file as a batch that is due at once. However old they are,
// they do not make the fold look late. It sorts them by time, so that each chunk of them spans few hours.
func (in *Inbox) StoreImported(ctx context.Context, id bson.ObjectID, clicks *List) error {
	slices.SortFunc(clicks.Rows, func(a, b Row) int { return cmp.Compare(a.At, b.At) })
	for i := range clicks.Rows {
		clicks.Rows[i].Position = int64(i)
	}
	clicks.derive(0, 0, "")
	work := divide(clicks, busyWorkspaces(clicks), time.Now())
	for _, lane := range Lanes {
		if w := work.in(lane); w != nil {
			w.Due = time.Now()
		}
	}
	return fault.Wrap(in.storeLate(ctx, id, work, clicks), "store imported clicks")
}

// DescribeArrival sets what follows from a short URL's raw query and the address that the visitor was sent to.
func (t *Traits) DescribeArrival(query, destination string) {
	if routing.IsScan(query) {
		t[Source] = Scanned
	}
	utm := utmOf(&Visit{Query: query, Destination: destination})
	copy(t[UTMSource:], utm[:])
}

// ReadLabel returns the stored value of a label in a file, which may hold any text.
func ReadLabel(d Dimension, label string) string {
	return cleanValue(Labeller{}.Value(d, label))
}
