package click

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errDamaged = errors.New("packed clicks are damaged")

// appendFixed appends the lowest bytes of a number, little-endian.
func appendFixed(to []byte, number uint64, size int) []byte {
	return binary.LittleEndian.AppendUint64(to, number)[:len(to)+size]
}

func appendText(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}

func visitorAt(b []byte) uint64 {
	return uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint16(b[4:]))<<32
}

// reader returns zeros after the end of its input and sets short, so each row needs only one check.
type reader struct {
	rest  []byte
	short bool
}

// newReader returns a reader of what follows the version byte.
func newReader(packed []byte) (reader, error) {
	if len(packed) == 0 || packed[0] == 0 {
		return reader{}, errDamaged
	}
	if packed[0] > formatVersion {
		return reader{}, fmt.Errorf("clicks are packed in format %d, and this Hopline reads up to %d: upgrade it", packed[0], formatVersion)
	}
	return reader{rest: packed[1:]}, nil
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
