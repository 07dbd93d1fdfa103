package ledger

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/click"
)

func TestPlainClicksStoreNothingForVariantsAndScans(t *testing.T) {
	t.Parallel()
	counts := NewCounts(click.EveryDimension)
	add := func(traits click.Traits) {
		var clicks click.List
		var row click.Row
		for d := range click.Dimensions {
			row.Codes[d.Column()] = clicks.NewCode(traits[d])
		}
		counts.Add(&clicks, []click.Row{row})
	}
	add(click.Traits{})
	assert.Equal(t, Breakdowns{0, 1, 0, 1, 1, 0, 2, 1, 0, 3, 1, 0, 4, 1, 0, 5, 1, 0}, packBreakdowns(counts))

	add(click.Traits{click.Variant: "blue"})
	add(click.Traits{click.Variant: "blue", click.Source: click.Scanned})
	read := NewCounts(click.EveryDimension)
	packBreakdowns(counts).AddTo(read)
	assert.Equal(t, counts, read)
}
