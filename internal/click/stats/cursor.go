package stats

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"

	"hopline/internal/click/ledger"
	"hopline/internal/platform/fault"
)

// cursor is a position in a feed. Callers store cursors, so every released layout must stay readable.
type cursor struct {
	Version uint8
	// Stream is a checksum of the stream's name, so that another feed's cursor is refused.
	Stream   uint32
	Position uint64
	// ExpiredBelow is the head's ExpiredBelow when the cursor was issued. Those clicks were already gone.
	ExpiredBelow uint64
	// Epoch is the one in which the stream reached Position. Version 1 ends before it.
	Epoch ledger.Epoch
}

const (
	cursorVersion = 2
	// A position in the first epoch is still written in version 1, so that a click's cursor stays the
	// same through an upgrade or a restore, and callers can use it as the click's id.
	firstEpochVersion = 1
	epochBytes        = 8
)

var (
	errNotACursor = fault.New(fault.BadRequest, "This is not a cursor of this feed. Pass one that came with a page of the same link or workspace.").On("after")
	errUndone     = fault.New(fault.BadRequest, "This cursor follows clicks that were undone when a backup was restored. "+
		"Pass a cursor from before that backup, or none to start from the oldest click.").On("after")
)

func cursorAt(position int64, head *ledger.Head, epochs ledger.Epochs) string {
	c := cursor{cursorVersion, crc32.ChecksumIEEE([]byte(head.Stream)), uint64(position), uint64(head.ExpiredBelow), epochs.At(head, position)}
	packed, _ := binary.Append(nil, binary.BigEndian, c) // A struct of fixed size cannot fail.
	if c.Epoch == 0 {
		packed[0], packed = firstEpochVersion, packed[:len(packed)-epochBytes]
	}
	return base64.RawURLEncoding.EncodeToString(packed)
}

func parseCursor(text string) (c cursor, ok bool) {
	packed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(packed) == 0 {
		return c, false
	}
	if packed[0] == firstEpochVersion {
		packed = append(packed, make([]byte, epochBytes)...)
	}
	n, err := binary.Decode(packed, binary.BigEndian, &c)
	return c, err == nil && n == len(packed) && (c.Version == cursorVersion || c.Version == firstEpochVersion)
}

func positionAfter(text string, head *ledger.Head, epochs ledger.Epochs) (int64, error) {
	if text == "" {
		return 0, nil
	}
	switch c, ok := parseCursor(text); {
	case !ok || c.Stream != crc32.ChecksumIEEE([]byte(head.Stream)):
		return 0, errNotACursor
	case c.Epoch != epochs.At(head, int64(c.Position)):
		return 0, errUndone
	case c.Position > uint64(head.Length):
		return 0, errNotACursor
	case uint64(head.ExpiredBelow) > max(c.Position, c.ExpiredBelow):
		return 0, fault.New(fault.PastRetention, "Some clicks after this cursor are no longer kept. Leave out the cursor to start from the oldest that is.").On("after")
	default:
		return int64(c.Position), nil
	}
}
