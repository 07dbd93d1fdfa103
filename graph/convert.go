package graph

import (
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"hopline/internal/link"
	"hopline/internal/platform/paging"
)

// orZero reads an argument for which null and the zero value mean the same.
func orZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
}

// orNull writes a field whose zero value means that it is not set.
func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// unlessZero converts an object whose zero value means that it is not set.
func unlessZero[T comparable, N any](value T, convert func(T) N) *N {
	if value == *new(T) {
		return nil
	}
	return new(convert(value))
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// toEnum and fromEnum convert between a GraphQL enum and a stored value that is the same in lower case.
func toEnum[E, S ~string](value S) E { return E(strings.ToUpper(string(value))) }

func fromEnum[S, E ~string](value E) S { return S(strings.ToLower(string(value))) }

// each converts a list that is not paged. It never returns nil, which would be null.
func each[T, N any](items []T, convert func(T) N) []N {
	return paging.Map(paging.Page[T]{Items: items}, convert).Items
}

func optional[T any](field graphql.Omittable[*T]) link.Optional[T] {
	return link.Optional[T]{Present: field.IsSet(), Value: field.Value()}
}

func optionalSlice[S ~[]E, E any](field graphql.Omittable[S]) link.Optional[S] {
	if field.Value() == nil {
		return link.Optional[S]{Present: field.IsSet()}
	}
	return link.Set(field.Value())
}

// converted keeps a field absent or null, and converts any other value.
func converted[T, U any](field link.Optional[T], convert func(T) U) link.Optional[U] {
	if field.Value == nil {
		return link.Optional[U]{Present: field.Present}
	}
	return link.Set(convert(*field.Value))
}

// nullAsEmpty returns nil for an absent field only.
func nullAsEmpty(field graphql.Omittable[*string]) *string {
	if !field.IsSet() {
		return nil
	}
	return new(orZero(field.Value()))
}
