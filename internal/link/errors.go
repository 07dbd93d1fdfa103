package link

import "hopline/internal/platform/fault"

// Invalid returns the refusal of a field's value.
func Invalid(field, format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).On(field)
}

// OverLimit returns the refusal of a field that is too long or has too many items.
func OverLimit(field, format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...).On(field)
}

// AliasTaken returns the refusal of an alias that is or was another link's code.
func AliasTaken(alias string) error {
	return fault.New(fault.AliasTaken, "The alias %q is taken, and a code is never issued twice. Choose another, or recover its link if that is in your trash.", alias).On("alias")
}

// AliasTakenByCase returns the refusal of an alias that differs from another link's code only by letter case.
func AliasTakenByCase(alias string) error {
	return fault.New(fault.AliasTaken, "The alias %q is taken in another letter case, and an alias works in any. Choose another.", alias).On("alias")
}

// NotFound says that no live link of the workspace matches the field.
func NotFound(field string) error {
	return fault.New(fault.NotFound, "The workspace has no link with this %s. It may have been deleted.", field).On(field)
}

// NotInTrash says that no link in the workspace's trash matches the field.
func NotInTrash(field string) error {
	return fault.New(fault.NotFound, "The trash has no link with this %s. It may not be deleted, or may have been erased.", field).On(field)
}

// BadRequest returns the refusal of a query's argument.
func BadRequest(field, format string, args ...any) error {
	return fault.New(fault.BadRequest, format, args...).On(field)
}

// IsFailure tells a failure, which ends a whole call, from a refusal, which the caller can correct and which concerns one link.
func IsFailure(err error) bool { return err != nil && !fault.CodeOf(err).Correctable() }
