package analytics

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"

	"hopline/internal/fault"
	"hopline/internal/ledger"
)

// cursor is a place in a feed. Partners store cursors, so the layout is a released format.
type cursor struct {
	Version uint8
	// Stream is a checksum of the stream's name, so that another feed's cursor is refused.
	Stream   uint32
	Position uint64
	// ExpiredBelow is the head's when the cursor was given out: those clicks were gone already.
	ExpiredBelow uint64
}

const cursorVersion = 1

func cursorAt(position int64, head *ledger.Head) string {
	c := cursor{cursorVersion, crc32.ChecksumIEEE([]byte(head.Stream)), uint64(position), uint64(head.ExpiredBelow)}
	packed, _ := binary.Append(nil, binary.BigEndian, c) // A struct of fixed size cannot fail.
	return base64.RawURLEncoding.EncodeToString(packed)
}

func positionAfter(text string, head *ledger.Head) (int64, error) {
	if text == "" {
		return 0, nil
	}
	var c cursor
	packed, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		_, err = binary.Decode(packed, binary.BigEndian, &c)
	}
	if err != nil || len(packed) != binary.Size(c) || c.Version != cursorVersion ||
		c.Stream != crc32.ChecksumIEEE([]byte(head.Stream)) || c.Position > uint64(head.Length) {
		return 0, fault.New(fault.BadRequest, "`after` is not a cursor of this feed. Pass an endCursor that came with the same linkId.")
	}
	if uint64(head.ExpiredBelow) > max(c.Position, c.ExpiredBelow) {
		return 0, fault.New(fault.PastRetention, "Some clicks after this cursor are no longer kept. Leave out `after` to start from the oldest that is.")
	}
	return int64(c.Position), nil
}
