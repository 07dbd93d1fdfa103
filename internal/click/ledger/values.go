package ledger

import (
	"hash/crc32"
	"strings"

	"hopline/internal/click"
)

// valueBits has a bit set for each [Value] that occurs in a block, by which MongoDB can skip the block.
// Several values share a bit, so one that is set proves nothing.
type valueBits []byte

const valueBitCount = 1 << 14

// Value is the bit that stands for a dimension's value, or for a tag.
type Value int32

// ValueOf returns the bit of a dimension's value, whatever its case.
func ValueOf(d click.Dimension, value string) Value {
	return Value(crc32.Update(uint32(d), crc32.IEEETable, []byte(strings.ToLower(strings.ToUpper(value)))) % valueBitCount)
}

// ValueOfTag returns the bit of the clicks that are marked with the tag.
func ValueOfTag(tag click.TagKey) Value { return Value(tag % valueBitCount) }

func valuesOf(clicks *click.List) valueBits {
	bits := make(valueBits, valueBitCount/8)
	set := func(v Value) { bits[v/8] |= 1 << (v % 8) }
	for d := range click.Dimensions {
		for value := range clicks.Texts(d.Column()) {
			set(ValueOf(d, value))
		}
	}
	for marks := range clicks.Texts(click.MarksColumn) {
		for tag := range click.Marks(marks).Tags {
			set(ValueOfTag(tag))
		}
	}
	return bits
}
