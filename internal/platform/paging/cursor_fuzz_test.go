package paging

import (
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzOnlyAPositionsOwnCursorIsAccepted(f *testing.F) {
	f.Add(position{time.UnixMilli(1_700_000_000_000), "key_1"}.cursor())
	f.Add(position{time.UnixMilli(-1), "é"}.cursor())
	f.Add("cA")
	f.Fuzz(func(t *testing.T, cursor string) {
		at, ok := parseCursor(cursor)
		if !ok {
			return
		}
		require.True(t, utf8.ValidString(at.ID), "no document has the id %q", at.ID)
		again, ok := parseCursor(at.cursor())
		require.True(t, ok)
		require.Equal(t, at, again)
	})
}
