// Package sliceutil has what the standard slices package lacks.
package sliceutil

// Map returns the result of convert for each item, in order. It never returns nil, so the result
// is encoded as an empty list in JSON, GraphQL and BSON, and not as null.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
