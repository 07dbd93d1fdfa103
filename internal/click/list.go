package click

import (
	"iter"
	"slices"

	"hopline/internal/auth"
	"hopline/internal/link"
)

// List holds unpacked clicks. It stores each text as a code, so that it is small and quick to
// filter and count. The zero value is empty.
type List struct {
	Rows []Row
	// texts has the text of each code, less one. A text may have several codes.
	texts []string
	// tally and tallied are the scratch space of [List.CountPeople].
	tally   []int64
	tallied []Code
}

// Row is a click in a [List]. It holds no pointer, so the garbage collector need not scan it.
type Row struct {
	Position, At int64
	Visitor      uint64
	Codes        [columnCount]Code
	Bot          bool
}

// Code stands for a text in one [List]. Code 0 is the empty text.
type Code uint32

// Text returns the text that a code stands for.
func (l *List) Text(code Code) string {
	if code == 0 {
		return ""
	}
	return l.texts[code-1]
}

// NewCode returns a new code for the text.
func (l *List) NewCode(text string) Code {
	if text == "" {
		return 0
	}
	l.texts = append(l.texts, text)
	return Code(len(l.texts))
}

// Unpack appends as much of the packed clicks as the view asks for. It may also fill in more texts.
func (l *List) Unpack(packed Packed, view View) error {
	if packed.Columns != nil {
		return l.unpackColumns(packed.Columns, view)
	}
	from, earlierTexts := len(l.Rows), len(l.texts)
	if err := l.unpackRows(packed.Rows, view.columns() != 0); err != nil {
		return err
	}
	if len(packed.Rows) > 0 && packed.Rows[0] == firstVersion && view.columns()&Derived.Columns() != 0 {
		l.derive(from, earlierTexts, packed.Link)
	}
	for _, condition := range view.Where {
		l.keepFrom(from, byColumn(l, earlierTexts, condition.Column, condition.Matches))
	}
	return nil
}

// Reset empties the list and keeps its memory.
func (l *List) Reset() { l.Rows, l.texts = l.Rows[:0], l.texts[:0] }

// Keep removes the rows for which keep reports false.
func (l *List) Keep(keep func(*Row) bool) { l.keepFrom(0, keep) }

func (l *List) keepFrom(from int, keep func(*Row) bool) {
	kept := from
	for i := from; i < len(l.Rows); i++ {
		if !keep(&l.Rows[i]) {
			continue
		}
		if kept != i {
			l.Rows[kept] = l.Rows[i]
		}
		kept++
	}
	l.Rows = l.Rows[:kept]
}

// ByColumn returns a function that gives f of a row's text in the column, and calls f once for each code.
// It serves only the codes that the list has now.
func ByColumn[V any](l *List, column Column, f func(text string) V) func(*Row) V {
	return byColumn(l, 0, column, f)
}

// byColumn is [ByColumn] for rows that use none of the list's first texts.
func byColumn[V any](l *List, unused int, column Column, f func(text string) V) func(*Row) V {
	results, known := make([]V, len(l.texts)-unused+1), make([]bool, len(l.texts)-unused+1)
	return func(r *Row) V {
		code := r.Codes[column]
		i := max(0, int(code)-unused)
		if !known[i] {
			results[i], known[i] = f(l.Text(code)), true
		}
		return results[i]
	}
}

// Texts yields the texts that occur in a column, some of them more than once.
func (l *List) Texts(column Column) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := make([]bool, len(l.texts)+1)
		for i := range l.Rows {
			if code := l.Rows[i].Codes[column]; !seen[code] {
				if seen[code] = true; !yield(l.Text(code)) {
					return
				}
			}
		}
	}
}

// CountPeople counts the clicks by people among some of the list's rows, by their text in a column.
// It may call add more than once with the same text.
func (l *List) CountPeople(rows []Row, column Column, add func(text string, clicks int64)) {
	if missing := len(l.texts) + 1 - len(l.tally); missing > 0 {
		l.tally = slices.Concat(l.tally, make([]int64, missing))
	}
	for i := range rows {
		if rows[i].Bot {
			continue
		}
		code := rows[i].Codes[column]
		if l.tally[code]++; l.tally[code] == 1 {
			l.tallied = append(l.tallied, code)
		}
	}
	for _, code := range l.tallied {
		add(l.Text(code), l.tally[code])
		l.tally[code] = 0
	}
	l.tallied = l.tallied[:0]
}

// Load copies a row of the list to c.
func (l *List) Load(r *Row, c *Click) {
	c.Position, c.At, c.Visitor, c.Bot = r.Position, r.At, r.Visitor, r.Bot
	c.Link, c.Workspace = link.ID(l.Text(r.Codes[LinkColumn])), auth.WorkspaceID(l.Text(r.Codes[WorkspaceColumn]))
	c.Alias, c.Marks, c.Imported = l.Text(r.Codes[AliasColumn]), Marks(l.Text(r.Codes[MarksColumn])), Imported(l.Text(r.Codes[ImportedColumn]))
	for d := range Dimensions {
		c.Traits[d] = l.Text(r.Codes[d.Column()])
	}
}

// All yields each click in order. The click is overwritten by the next one.
func (l *List) All(yield func(*Click) bool) {
	var c Click
	for i := range l.Rows {
		if l.Load(&l.Rows[i], &c); !yield(&c) {
			return
		}
	}
}
