package ledger

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/click"
)

func TestPlainClicksStoreNothingForVariantsAndScans(t *testing.T) {
	t.Parallel()
	counts := NewCounts()
	counts.Add(&click.Traits{})
	assert.Equal(t, Breakdowns{0, 1, 0, 1, 1, 0, 2, 1, 0, 3, 1, 0, 4, 1, 0, 5, 1, 0}, packBreakdowns(counts))

	counts.Add(&click.Traits{click.Variant: "blue"})
	counts.Add(&click.Traits{click.Variant: "blue", click.Source: click.Scanned})
	read := NewCounts()
	packBreakdowns(counts).AddTo(read)
	assert.Equal(t, counts, read)
}
