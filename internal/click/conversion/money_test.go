package conversion

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAmountHasItsCurrencysDecimals(t *testing.T) {
	t.Parallel()
	for want, money := range map[string]Money{
		"49.90": {"USD", 4990}, "-0.05": {"EUR", -5}, "4990": {"KRW", 4990}, "4.990": {"KWD", 4990}, "150.00": {"IDR", 15_000},
		"90000000000.00": {"VES", MaxAmount},
	} {
		assert.True(t, isCurrency(money.Currency))
		assert.Equal(t, want, money.Decimal())
	}
}
