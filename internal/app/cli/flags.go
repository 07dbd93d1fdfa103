package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"hopline/internal/app/config"
)

// fields is the request that flags fill in. A flag that is not given adds nothing, so the server uses its default.
type fields map[string]any

var errNotUTF8 = errors.New("it is not UTF-8")

// add defines a flag that sets the field to the value that read parses.
func (f fields) add(flags *pflag.FlagSet, name, field, meaning string, read func(string) (any, error)) {
	flags.Func(name, meaning, func(value string) (err error) {
		// JSON would carry U+FFFD in place of the bad bytes.
		if !utf8.ValidString(value) {
			return errNotUTF8
		}
		f[field], err = read(value)
		return err
	})
	flags.Lookup(name).Annotations = map[string][]string{fieldAnnotation: {field}}
}

func (f fields) text(flags *pflag.FlagSet, name, meaning string) {
	f.add(flags, name, apiName(name), meaning, func(value string) (any, error) { return value, nil })
}

func (f fields) number(flags *pflag.FlagSet, name, meaning string) {
	f.add(flags, name, apiName(name), meaning, func(value string) (any, error) {
		n, err := strconv.Atoi(value)
		if err != nil {
			return nil, errors.New("write a whole number")
		}
		return n, nil
	})
}

func (f fields) choice(flags *pflag.FlagSet, name, field, meaning string, choices ...string) {
	f.add(flags, name, field, meaning, func(value string) (any, error) {
		value = apiName(strings.ToLower(value))
		if !slices.ContainsFunc(choices, func(choice string) bool { return apiName(choice) == value }) {
			return nil, fmt.Errorf("write one of %s", strings.Join(choices, ", "))
		}
		return value, nil
	})
	flags.Lookup(name).Annotations[config.ChoicesAnnotation] = choices
}

func (f fields) tags(flags *pflag.FlagSet, meaning string) {
	var tags []string
	f.add(flags, "tag", "tags", meaning, func(value string) (any, error) {
		tags = append(tags, value)
		return tags, nil
	})
}

func apiName(flagName string) string { return strings.ReplaceAll(flagName, "-", "_") }

// fieldAnnotation is the key under which a flag's annotations name the REST field that it sets.
const fieldAnnotation = "field"

// flagHints returns text to append to an error: a line of help for each flag that sets one of the
// REST fields. A field may be a path, such as mapping[0].field.
func flagHints(flags *pflag.FlagSet, fields ...string) string {
	var hints strings.Builder
	for _, field := range fields {
		name, _, _ := strings.Cut(field, "[")
		flags.VisitAll(func(flag *pflag.Flag) {
			if slices.Contains(flag.Annotations[fieldAnnotation], name) {
				value, help := pflag.UnquoteUsage(flag)
				fmt.Fprintf(&hints, "\n  --%s %s   %s", flag.Name, value, help)
			}
		})
	}
	return hints.String()
}
