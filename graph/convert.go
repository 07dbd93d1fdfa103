package graph

import (
	"strings"
	"time"

	"hopline/internal/platform/ptr"

	"github.com/99designs/gqlgen/graphql"
)

// same converts a type that gqlgen.yml binds to the schema as it is.
func same[T any](value T) T { return value }

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// toEnum and fromEnum convert between a GraphQL enum and a stored value that is the same in lower case.
func toEnum[E, S ~string](value S) E { return E(strings.ToUpper(string(value))) }

func fromEnum[S, E ~string](value E) S { return S(strings.ToLower(string(value))) }

// nullAsEmpty returns nil for an absent field only.
func nullAsEmpty(field graphql.Omittable[*string]) *string {
	if !field.IsSet() {
		return nil
	}
	return new(ptr.OrZero(field.Value()))
}
