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

// fields is the JSON body that flags fill. One that is not given stays out, for the server to decide.
type fields map[string]any

var errNotUTF8 = errors.New("it is not UTF-8")

// add defines a flag whose value, as read gives it, becomes the field.
func (f fields) add(flags *pflag.FlagSet, name, field, meaning string, read func(string) (any, error)) {
	flags.Func(name, meaning, func(value string) (err error) {
		// JSON would carry U+FFFD in place of the bad bytes.
		if !utf8.ValidString(value) {
			return errNotUTF8
		}
		f[field], err = read(value)
		return err
	})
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
	flags.Lookup(name).Annotations = map[string][]string{config.ChoicesAnnotation: choices}
}

func (f fields) tags(flags *pflag.FlagSet, meaning string) {
	var tags []string
	f.add(flags, "tag", "tags", meaning, func(value string) (any, error) {
		tags = append(tags, value)
		return tags, nil
	})
}

func apiName(flagName string) string { return strings.ReplaceAll(flagName, "-", "_") }

// asFlags rewords the server's messages, which name its own fields.
var asFlags = strings.NewReplacer(
	"`from`", "--from", "`to`", "--to", "`code`", "--code", "`domain`", "--domain", "`status`", "--status",
	"`time_zone`", "--time-zone", "time_zone", "--time-zone", "timeZone", "--time-zone",
	"`encoding`", "--encoding", "date_order", "--date-order", "dateOrder", "--date-order",
	"`expires_at`", "--expires-at", "expires_at", "--expires-at", "expires_in_days", "--expires-in-days",
	"max_clicks", "--max-clicks", "external_id must", "--external-id must",
)
