package scalar

import (
	"errors"

	"github.com/99designs/gqlgen/graphql"
)

// MarshalInt writes an Int.
func MarshalInt(n int) graphql.Marshaler { return graphql.MarshalInt(n) }

// UnmarshalInt keeps an Int within the 32 bits that clients count on, as gqlgen's own does not.
func UnmarshalInt(value any) (int, error) {
	n, err := graphql.UnmarshalInt32(value)
	if err != nil {
		return 0, errors.New("give a whole number between -2,147,483,648 and 2,147,483,647")
	}
	return int(n), nil
}
