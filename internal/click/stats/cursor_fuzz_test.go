package stats

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/click/ledger"
	"hopline/internal/platform/fault"
)

func FuzzAFeedsCursorIsAPlaceInItsOwnStream(f *testing.F) {
	f.Add(cursorAt(7, &ledger.Head{Stream: "one"}, nil), uint16(9), uint16(0))
	epochs := ledger.Epochs{5}
	f.Add(cursorAt(9, &ledger.Head{Stream: "one"}, epochs), uint16(9), uint16(0))
	f.Add(cursorAt(2, &ledger.Head{Stream: "one", ExpiredBelow: 4}, nil), uint16(9), uint16(5))
	f.Fuzz(func(t *testing.T, text string, length, expired uint16) {
		head := &ledger.Head{Stream: "one", Length: int64(length), ExpiredBelow: int64(min(expired, length)), EpochStarts: map[string]int64{"5": 8}}
		position, err := positionAfter(text, head, epochs)
		if err != nil {
			require.Contains(t, []fault.Code{fault.BadRequest, fault.PastRetention}, fault.CodeOf(err))
			return
		}
		require.True(t, 0 <= position && position <= head.Length, position)

		given := cursorAt(position, head, epochs)
		again, err := positionAfter(given, head, epochs)
		require.NoError(t, err)
		require.Equal(t, position, again)
		_, err = positionAfter(given, &ledger.Head{Stream: "two", Length: head.Length}, epochs)
		require.Equal(t, fault.BadRequest, fault.CodeOf(err))
	})
}
