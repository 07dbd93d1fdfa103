package click

import (
	"encoding/binary"
	"slices"
	"strconv"
)

// Columns holds clicks with a field for each of their properties, so that MongoDB can send only some.
//
//	times     a version byte and the number of clicks as a uvarint. Then for each click a varint: its
//	          time less the last click's, times 4, plus flagBot and flagJump. With flagJump, a second
//	          varint follows: its position, less the last click's plus 1.
//	visitors  6 bytes for each click
//	c<n>      the texts of [Column] n: their number as a uvarint, and each as its length and bytes. Then
//	          for each click the index of its text, little-endian, in as few whole bytes as the number
//	          of texts allows. A column that has only the empty text is left out.
type Columns map[string][]byte

const (
	timesField    = "times"
	visitorsField = "visitors"
)

func (c Column) field() string { return "c" + strconv.Itoa(int(c)) }

// indexBytes returns the size of an index into that many texts.
func indexBytes(texts int) (size int) {
	for rest := texts - 1; rest > 0; rest >>= 8 {
		size++
	}
	return size
}

// PackColumns packs the list's clicks as columns.
func (l *List) PackColumns() Columns {
	times := binary.AppendUvarint([]byte{formatVersion}, uint64(len(l.Rows)))
	visitors := make([]byte, 0, visitorBytes*len(l.Rows)+2)
	var nextPosition, lastAt int64
	for i := range l.Rows {
		r := &l.Rows[i]
		flags := rowFlags(r.Bot, r.Position != nextPosition)
		times = binary.AppendVarint(times, (r.At-lastAt)<<columnShift|int64(flags))
		if flags&flagJump != 0 {
			times = binary.AppendVarint(times, r.Position-nextPosition)
		}
		nextPosition, lastAt = r.Position+1, r.At
		visitors = appendFixed(visitors, r.Visitor, visitorBytes)
	}
	columns := Columns{timesField: times, visitorsField: visitors}
	for column := range columnCount {
		if packed := l.packTexts(column); packed != nil {
			columns[column.field()] = packed
		}
	}
	return columns
}

func (l *List) packTexts(column Column) []byte {
	var texts []byte
	indexes := map[string]uint64{}
	indexOf := ByColumn(l, column, func(text string) uint64 {
		if _, known := indexes[text]; !known {
			indexes[text], texts = uint64(len(indexes)), appendText(texts, text)
		}
		return indexes[text]
	})
	for i := range l.Rows {
		indexOf(&l.Rows[i])
	}
	if _, empty := indexes[""]; empty && len(indexes) == 1 || len(indexes) == 0 {
		return nil
	}
	size := indexBytes(len(indexes))
	packed := append(binary.AppendUvarint(make([]byte, 0, len(texts)+size*len(l.Rows)+16), uint64(len(indexes))), texts...)
	for i := 0; size > 0 && i < len(l.Rows); i++ {
		packed = appendFixed(packed, indexOf(&l.Rows[i]), size)
	}
	return packed
}

// unpackColumns tests the conditions on the packed indexes, and unpacks only the clicks that pass.
func (l *List) unpackColumns(columns Columns, view View) error {
	times, err := newReader(columns[timesField])
	if err != nil {
		return err
	}
	count := times.uvarint()
	if count > uint64(len(times.rest)) {
		return errDamaged
	}
	chosen, err := columns.choose(int(count), view.Where)
	if err != nil || len(chosen) == 0 {
		return err
	}

	from := len(l.Rows)
	l.Rows = slices.Grow(l.Rows, len(chosen))[:from+len(chosen)]
	rows := l.Rows[from:]
	position, at := int64(-1), int64(0)
	for i, next := int32(0), 0; next < len(chosen); i++ {
		step := times.varint()
		if position, at = position+1, at+step>>columnShift; step&flagJump != 0 {
			position += times.varint()
		}
		if i == chosen[next] {
			rows[next] = Row{Position: position, At: at, Bot: step&flagBot != 0}
			next++
		}
	}
	visitors := columns[visitorsField]
	if times.short || view.Visitors && len(visitors) != visitorBytes*int(count) {
		return errDamaged
	}
	for i := 0; view.Visitors && i < len(rows); i++ {
		rows[i].Visitor = visitorAt(visitors[visitorBytes*chosen[i]:])
	}
	for column := range columnCount {
		if packed := columns[column.field()]; packed != nil && view.Texts.Has(column) {
			if err := l.unpackTexts(packed, int(count), chosen, rows, column); err != nil {
				return err
			}
		}
	}
	return nil
}

// choose returns the indexes of the clicks that pass every condition.
func (c Columns) choose(count int, where []Condition) ([]int32, error) {
	chosen := make([]int32, count)
	for i := range chosen {
		chosen[i] = int32(i)
	}
	for _, condition := range where {
		column, err := parseTexts(c[condition.Column.field()], count)
		if err != nil {
			return nil, err
		}
		passes := make([]uint8, len(column.texts))
		for i, text := range column.texts {
			if condition.Matches(text) {
				passes[i] = 1
			}
		}
		// This loop has no branch that depends on the clicks, which the processor could not predict.
		kept := 0
		for _, i := range chosen {
			chosen[kept] = i
			kept += int(passes[column.indexAt(i)])
		}
		if chosen = chosen[:kept]; kept == 0 {
			break
		}
	}
	return chosen, nil
}

func (l *List) unpackTexts(packed []byte, count int, chosen []int32, rows []Row, column Column) error {
	parsed, err := parseTexts(packed, count)
	if err != nil {
		return err
	}
	codes := make([]Code, len(parsed.texts))
	for n, i := range chosen {
		index := parsed.indexAt(i)
		if codes[index] == 0 {
			codes[index] = l.NewCode(parsed.texts[index])
		}
		rows[n].Codes[column] = codes[index]
	}
	return nil
}

// textColumn is a column whose texts have been read, and whose indexes are still packed.
type textColumn struct {
	texts   []string
	indexes []byte
	size    int32
}

func parseTexts(packed []byte, count int) (textColumn, error) {
	if packed == nil {
		return textColumn{texts: []string{""}}, nil
	}
	in := reader{rest: packed}
	distinct := in.uvarint()
	size := indexBytes(int(min(distinct, uint64(count))))
	textBytes := len(in.rest) - size*count
	if distinct == 0 || distinct > uint64(count) || textBytes < 0 {
		return textColumn{}, errDamaged
	}
	c := textColumn{texts: make([]string, distinct), indexes: in.rest[textBytes:], size: int32(size)}
	in.rest = in.rest[:textBytes]
	all := string(in.rest) // The texts are slices of this one copy.
	for i := range c.texts {
		length := len(in.bytes(in.uvarint()))
		end := textBytes - len(in.rest)
		c.texts[i] = all[end-length : end]
	}
	if in.short || len(in.rest) > 0 {
		return textColumn{}, errDamaged
	}
	return c, nil
}

// indexAt returns the index of a click's text. Damaged bytes give a wrong index, but a valid one.
func (c *textColumn) indexAt(click int32) (index int) {
	for i := c.size * (click + 1); i > c.size*click; i-- {
		index = index<<8 | int(c.indexes[i-1])
	}
	return min(index, len(c.texts)-1)
}
