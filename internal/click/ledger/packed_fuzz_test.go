package ledger

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/click"
)

// Each line is a click, and each word in it the value of a dimension.
func FuzzAChunkAndItsBreakdownsKeepEveryClick(f *testing.F) {
	f.Add("news.example phone Safari iOS NZ Nelson a qr\n desktop\nnews.example", int64(1_700_000_000_000), int32(-Hour/2))
	f.Fuzz(func(t *testing.T, lines string, start int64, step int32) {
		var builder chunkBuilder
		var clicks []click.Click
		counts := NewCounts(click.EveryDimension)
		for i, line := range strings.SplitN(lines, "\n", distinctValues) {
			c := click.Click{Position: int64(i * len(line)), At: start>>16 + int64(i)*int64(step), Visitor: uint64(start) >> 16, Bot: len(line)%3 == 0}
			copy(c.Traits[:], strings.Split(line, " "))
			builder.add(&c)
			clicks = append(clicks, c)
		}

		chunk := builder.take("stream", "workspace", int64(len(clicks)))
		var read click.List
		require.NoError(t, chunk.unpack(&read))
		require.Len(t, read.Rows, len(clicks))
		counts.Add(&read, read.Rows)
		for c := range read.All {
			require.Equal(t, clicks[0], *c)
			clicks = clicks[1:]
			require.LessOrEqual(t, chunk.Earliest, c.At)
			require.True(t, slices.ContainsFunc(chunk.Hours, func(hour int64) bool { return hour <= c.At && c.At < hour+Hour }), c.At)
		}

		again := NewCounts(click.EveryDimension)
		packBreakdowns(counts).AddTo(again)
		require.Equal(t, counts, again)
	})
}

func FuzzADamagedSummaryIsReadWithinItsBounds(f *testing.F) {
	f.Add([]byte(packSeries([]Slot{{People: 300}, {}, {Bots: 1}})))
	f.Add([]byte("\x00\x02\x03abc\x07\x01\x02qr"))
	f.Fuzz(func(t *testing.T, packed []byte) {
		for slot := range Series(packed).All {
			require.GreaterOrEqual(t, min(slot.Index, slot.People, slot.Bots), int64(0))
		}
		before, from := Splits(packed).At(48)
		require.GreaterOrEqual(t, min(before, from), int64(0))

		counts := NewCounts(click.EveryDimension)
		Breakdowns(packed).AddTo(counts)
		for _, values := range counts {
			for value := range values {
				require.Contains(t, string(packed), value)
			}
		}
	})
}
