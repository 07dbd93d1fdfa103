package link

import "hopline/internal/platform/fault"

func Invalid(field, format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).On(field)
}

func OverLimit(field, format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...).On(field)
}

func AliasTaken(alias string) error {
	return fault.New(fault.AliasTaken, "The alias %q is taken, and a code is never issued twice. Choose another, or recover its link if that is in your trash.", alias).On("alias")
}

func NotFound(field string) error {
	return fault.New(fault.NotFound, "The workspace has no link with this %s. It may have been deleted.", field).On(field)
}

func NotInTrash(field string) error {
	return fault.New(fault.NotFound, "The trash has no link with this %s. It may not be deleted, or may have been erased.", field).On(field)
}

func BadRequest(field, format string, args ...any) error {
	return fault.New(fault.BadRequest, format, args...).On(field)
}

func IsFailure(err error) bool { return err != nil && !fault.CodeOf(err).Correctable() }
