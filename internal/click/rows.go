package click

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Spooled visits, and stored clicks until there are many, are packed as rows. After a version byte, each row has:
//
//	uvarint  flags: bit 0 for a bot, bit 1 for a position that is not the last one plus 1,
//	         and bit 2+n for a text in column n that differs from the last row's
//	varint   the position, less the last row's plus 1 (only with bit 1)
//	varint   the time in milliseconds, less the last row's
//	6 bytes  the visitor
//	uvarint  for each changed column, the number of its text in a dictionary. Text 0 is empty.
//	         The first unused number adds a text: its length as a uvarint, then its bytes.
//
// Before the first row, the position is -1, the time 0 and every text empty.
//
// Version 1 differs only in having no column from [MarksColumn] on, and no [Columns].
const (
	formatVersion = 2
	firstVersion  = 1

	flagBot      = 1 << 0
	flagJump     = 1 << 1
	columnShift  = 2
	visitorBytes = 6
)

func rowFlags(bot, jump bool) (flags uint64) {
	if bot {
		flags |= flagBot
	}
	if jump {
		flags |= flagJump
	}
	return flags
}

// rowNumbers is the part of a row that is not text.
type rowNumbers struct {
	position, at int64
	visitor      uint64
	bot          bool
}

type rowWriter struct {
	packed       []byte
	count        int
	dictionary   map[string]uint64
	nextPosition int64
	lastAt       int64
	lastTexts    [columnCount]string
}

func (w *rowWriter) add(s rowNumbers, texts *[columnCount]string) {
	if w.count == 0 {
		w.packed = append(w.packed, formatVersion)
	}
	w.count++

	flags := rowFlags(s.bot, s.position != w.nextPosition)
	for column, text := range texts {
		if text != w.lastTexts[column] {
			flags |= 1 << (columnShift + column)
		}
	}
	w.packed = binary.AppendUvarint(w.packed, flags)
	if flags&flagJump != 0 {
		w.packed = binary.AppendVarint(w.packed, s.position-w.nextPosition)
	}
	w.packed = binary.AppendVarint(w.packed, s.at-w.lastAt)
	w.packed = appendFixed(w.packed, s.visitor, visitorBytes)
	w.nextPosition, w.lastAt = s.position+1, s.at

	for changed := flags >> columnShift; changed != 0; changed &= changed - 1 {
		column := bits.TrailingZeros64(changed)
		w.lastTexts[column] = texts[column]
		w.addText(texts[column])
	}
}

func (w *rowWriter) addText(text string) {
	if number, known := w.dictionary[text]; known || text == "" {
		w.packed = binary.AppendUvarint(w.packed, number)
		return
	}
	if w.dictionary == nil {
		w.dictionary = map[string]uint64{}
	}
	number := uint64(len(w.dictionary) + 1)
	w.dictionary[text] = number
	w.packed = appendText(binary.AppendUvarint(w.packed, number), text)
}

// take returns the packed rows and resets the writer, which keeps its buffers.
func (w *rowWriter) take() []byte {
	packed := slices.Clone(w.packed)
	clear(w.dictionary)
	*w = rowWriter{packed: w.packed[:0], dictionary: w.dictionary}
	return packed
}

// unpackRows appends the rows that a rowWriter wrote. Without withText, it leaves every text empty, in half the time.
func (l *List) unpackRows(packed []byte, withText bool) error {
	if len(packed) == 0 {
		return nil
	}
	in, err := newReader(packed)
	if err != nil {
		return err
	}
	earlierTexts := len(l.texts)
	r := Row{Position: -1}
	for len(in.rest) > 0 {
		flags := in.uvarint()
		if flags>>(columnShift+columnCount) != 0 {
			return errDamaged
		}
		r.Bot = flags&flagBot != 0
		r.Position++
		if flags&flagJump != 0 {
			r.Position += in.varint()
		}
		r.At += in.varint()
		visitor := in.bytes(visitorBytes)

		for changed := flags >> columnShift; changed != 0; changed &= changed - 1 {
			number, unused := in.uvarint(), uint64(len(l.texts)-earlierTexts+1)
			if number > unused {
				return errDamaged
			}
			if number == unused {
				text := in.bytes(in.uvarint())
				if !withText {
					text = nil
				}
				l.texts = append(l.texts, string(text))
			}
			if number > 0 {
				number += uint64(earlierTexts)
			}
			r.Codes[bits.TrailingZeros64(changed)] = Code(number)
		}
		if in.short {
			return errDamaged
		}
		r.Visitor = visitorAt(visitor)
		l.Rows = append(l.Rows, r)
	}
	return nil
}

// FirstPosition returns the position of the first of some packed rows.
func FirstPosition(rows []byte) int64 {
	if in, err := newReader(rows); err == nil && in.uvarint()&flagJump != 0 {
		return in.varint()
	}
	return 0
}
