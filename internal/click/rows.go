package click

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// Spooled visits and stored clicks share one format. After a version byte, each row has:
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
const (
	formatVersion = 1
	columns       = columnTraits + int(Dimensions)

	flagBot      = 1 << 0
	flagJump     = 1 << 1
	columnShift  = 2
	visitorBytes = 6
)

var errDamaged = errors.New("packed clicks are damaged")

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
	lastTexts    [columns]string
}

func (w *rowWriter) add(s rowNumbers, texts *[columns]string) {
	if w.count == 0 {
		w.packed = append(w.packed, formatVersion)
	}
	w.count++

	var flags uint64
	if s.bot {
		flags |= flagBot
	}
	if s.position != w.nextPosition {
		flags |= flagJump
	}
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
	w.packed = binary.LittleEndian.AppendUint64(w.packed, s.visitor)[:len(w.packed)+visitorBytes]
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
	w.packed = binary.AppendUvarint(w.packed, number)
	w.packed = binary.AppendUvarint(w.packed, uint64(len(text)))
	w.packed = append(w.packed, text...)
}

// take returns the packed rows and resets the writer, which keeps its buffers.
func (w *rowWriter) take() []byte {
	packed := slices.Clone(w.packed)
	clear(w.dictionary)
	*w = rowWriter{packed: w.packed[:0], dictionary: w.dictionary}
	return packed
}

// row holds no pointer, so the garbage collector need not scan the many rows of a table.
type row struct {
	position, at int64
	visitor      uint64
	texts        [columns]uint32
	bot          bool
}

type table struct {
	dictionary []string
	rows       []row
}

func (t *table) grow(n int) { t.rows = slices.Grow(t.rows, n) }

func (t *table) reset() { t.dictionary, t.rows = t.dictionary[:0], t.rows[:0] }

// read appends the rows that a rowWriter wrote. Without withText, every text is left empty.
func (t *table) read(packed []byte, withText bool) error {
	if len(packed) == 0 {
		return nil
	}
	if packed[0] != formatVersion {
		return fmt.Errorf("clicks are packed in format %d, and this Hopline reads %d: upgrade it", packed[0], formatVersion)
	}
	in := reader{rest: packed[1:]}
	firstText := len(t.dictionary)
	t.dictionary = append(t.dictionary, "")

	r := row{position: -1}
	for column := range r.texts {
		r.texts[column] = uint32(firstText)
	}
	for len(in.rest) > 0 {
		flags := in.uvarint()
		if flags>>(columnShift+columns) != 0 {
			return errDamaged
		}
		r.bot = flags&flagBot != 0
		r.position++
		if flags&flagJump != 0 {
			r.position += in.varint()
		}
		r.at += in.varint()
		var visitor [8]byte
		copy(visitor[:], in.bytes(visitorBytes))
		r.visitor = binary.LittleEndian.Uint64(visitor[:])

		for changed := flags >> columnShift; changed != 0; changed &= changed - 1 {
			number, known := in.uvarint(), uint64(len(t.dictionary)-firstText)
			if number > known {
				return errDamaged
			}
			if number == known {
				text := in.bytes(in.uvarint())
				if !withText {
					text = nil
				}
				t.dictionary = append(t.dictionary, string(text))
			}
			r.texts[bits.TrailingZeros64(changed)] = uint32(firstText) + uint32(number)
		}
		if in.short {
			return errDamaged
		}
		t.rows = append(t.rows, r)
	}
	return nil
}

// reader returns zeros after the end of its input and sets short, so each row needs only one check.
type reader struct {
	rest  []byte
	short bool
}

// uvarint has a fast path for numbers of one byte, which most are.
func (r *reader) uvarint() uint64 {
	if rest := r.rest; len(rest) > 0 && rest[0] < 0x80 {
		r.rest = rest[1:]
		return uint64(rest[0])
	}
	return r.longUvarint()
}

func (r *reader) longUvarint() uint64 {
	value, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.rest, r.short = nil, true
		return 0
	}
	r.rest = r.rest[n:]
	return value
}

func (r *reader) varint() int64 {
	zigzag := r.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (r *reader) bytes(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.rest, r.short = nil, true
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}
