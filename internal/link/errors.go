package link

import "hopline/internal/platform/fault"

func invalid(field, format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).On(field)
}

func tooMuch(field, format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...).On(field)
}

func aliasTaken(alias string) error {
	return fault.New(fault.AliasTaken, "The alias %q is taken, and a code is never issued twice. Choose another, or recover its link if that is in your trash.", alias).On("alias")
}

func notFound(field string) error {
	return fault.New(fault.NotFound, "The workspace has no link with this %s. It may have been deleted.", field).On(field)
}

func notInTrash(field string) error {
	return fault.New(fault.NotFound, "The trash has no link with this %s. It may not be deleted, or may have been erased.", field).On(field)
}

func badRequest(field, format string, args ...any) error {
	return fault.New(fault.BadRequest, format, args...).On(field)
}

func failed(err error) bool { return err != nil && !fault.CodeOf(err).Correctable() }
