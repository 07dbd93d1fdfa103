package rest

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"hopline/internal/platform/fault"
)

// An input holds a request's named values: its query parameters, or the fields of a JSON object. A
// handler takes those it knows and then calls finish. So one response names every mistake, and a
// misspelt name is refused and not silently dropped.
type input[V any] struct {
	// kind is what a value is called, and path what comes before its name in an error.
	kind, path string
	values     map[string]V
	known      []string
	mistakes   []error
}

// plainName matches the names that are safe to quote in an error. Anything else could be a
// misplaced API key.
var plainName = regexp.MustCompile(`^[A-Za-z_-]{1,24}$`)

func (in *input[V]) take(name string) (value V, given bool) {
	in.known = append(in.known, name)
	value, given = in.values[name]
	delete(in.values, name)
	return value, given
}

func (in *input[V]) refuse(name, format string, args ...any) {
	in.mistakes = append(in.mistakes, fault.New(fault.Invalid, format, args...).On(in.path+name))
}

func (in *input[V]) mustBe(name, what string) {
	in.refuse(name, "`%s` must be %s.", in.path+name, what)
}

// finish returns the mistakes, among which is every value that was not taken.
func (in *input[V]) finish() error {
	advice := "This takes none."
	if len(in.known) > 0 {
		advice = "Use " + oneOf(in.known) + "."
	}
	for _, name := range slices.Sorted(maps.Keys(in.values)) {
		if plainName.MatchString(name) {
			in.refuse(name, "There is no %s `%s`. %s", in.kind, name, advice)
		} else {
			in.mistakes = append(in.mistakes, fault.New(fault.Invalid, "A %s has an unknown name. %s", in.kind, advice).On(strings.TrimSuffix(in.path, ".")))
		}
	}
	if err := errors.Join(in.mistakes...); err != nil {
		return inputError{err}
	}
	return nil
}

// An inputError holds faults whose fields are named as the request spelt them, even if that was
// a mistake. Every other fault has the core's names, which [request.fieldName] translates.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// choose returns the choice that text names, in any case. Empty text gives the zero value.
func choose[T ~string, V any](in *input[V], name, text string, choices ...T) T {
	names := make([]string, len(choices))
	for i, choice := range choices {
		if names[i] = strings.ToLower(string(choice)); strings.EqualFold(names[i], text) {
			return choice
		}
	}
	if text != "" {
		in.mustBe(name, oneOf(names))
	}
	return ""
}

func oneOf(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

const timeExample = "a date and time with its offset (RFC 3339), such as 2030-01-31T09:00:00Z"

// parseTime refuses the zero time and earlier ones, which services read as "not given".
func parseTime(text string) (t time.Time, ok bool) {
	t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.TrimSpace(text)))
	return t.UTC(), err == nil && t.After(time.Time{})
}
