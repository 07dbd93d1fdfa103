// Package ptr converts between optional values and pointers.
package ptr

// OrNil returns nil for the zero value, and otherwise a pointer to the value.
// The APIs write a field that is not set as null.
func OrNil[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// OrZero returns what p points to, and the zero value if it is nil.
func OrZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
