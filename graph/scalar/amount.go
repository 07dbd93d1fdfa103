package scalar

import (
	"errors"

	"github.com/99designs/gqlgen/graphql"
)

// MarshalAmount writes an Amount.
func MarshalAmount(n int64) graphql.Marshaler { return graphql.MarshalInt64(n) }

// UnmarshalAmount reads an Amount. Its error says what is most often wrong with one.
func UnmarshalAmount(value any) (int64, error) {
	n, err := graphql.UnmarshalInt64(value)
	if err != nil {
		return 0, errors.New("give a whole number in the currency's smallest unit, such as 4990 for 49.90")
	}
	return n, nil
}
