package conversion

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/text/currency"
)

// MaxAmount keeps the sum of the million conversions that a query may read within 64 bits.
const MaxAmount = 9_000_000_000_000

// Money is an amount in a currency's smallest unit.
type Money struct {
	// Currency is an ISO 4217 code.
	Currency string `bson:"currency,omitempty" json:"currency"`
	Amount   int64  `bson:"amount,omitempty"   json:"amount"`
}

// unusualDecimals has the currencies whose smallest unit in ISO 4217 is not a hundredth. Package currency
// gives the decimals that people write, which for IDR, COP and others are fewer than payment systems count in.
var unusualDecimals = map[int]string{
	0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
	3: "BHD IQD JOD KWD LYD OMR TND",
	4: "CLF UYW",
}

// newerCurrencies are those that package currency does not know.
var newerCurrencies = []string{"MRU", "SLE", "UYW", "VED", "VES", "XCG", "ZWG"}

func isCurrency(code string) bool {
	unit, err := currency.ParseISO(code)
	return err == nil && unit != currency.XXX || slices.Contains(newerCurrencies, code)
}

// Decimals returns how many of the amount's digits come after the decimal point.
func (m Money) Decimals() int {
	for decimals, codes := range unusualDecimals {
		if strings.Contains(codes, m.Currency) {
			return decimals
		}
	}
	return 2
}

// Decimal returns the amount in whole units, such as "49.90".
func (m Money) Decimal() string {
	return big.NewRat(m.Amount, int64(math.Pow10(m.Decimals()))).FloatString(m.Decimals())
}
