package shlink

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// maxBody has room for a link's rules. It is far below the guard's limit, since a list with commas takes much more memory once it is split.
const maxBody = 1 << 20

// An input holds a request's query parameters, or the fields of a JSON object. A handler takes those that it
// knows, and then asks for the mistakes. As in Shlink, a number or a flag may come as text, and "" is no value.
type input struct {
	values   object
	mistakes []error
}

func parseQuery(raw string) (*input, *middleware.Refusal) {
	parameters, err := url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B"))
	in := &input{values: object{}}
	for name, values := range parameters {
		if slices.ContainsFunc(values, func(value string) bool { return !utf8.ValidString(value) }) {
			return nil, middleware.BadRequest("The query is not UTF-8.")
		}
		// PHP writes a list as tags[]=a or as tags[0]=a.
		name, _, _ = strings.Cut(name, "[")
		list, _ := in.values[name].([]any)
		for _, value := range values {
			list = append(list, value)
		}
		in.values[name] = list
	}
	if err != nil {
		return nil, middleware.BadRequest("The query is malformed. Write a percent sign in it as %%25.")
	}
	return in, nil
}

func readBody(r *http.Request) (*input, *middleware.Refusal) {
	body, refusal := middleware.ReadJSON(r)
	if len(body) > maxBody {
		return nil, middleware.Refuse(http.StatusRequestEntityTooLarge, fault.BadRequest, "The request body is over %d MB. Send less.", maxBody>>20)
	}
	in := &input{}
	if refusal == nil && (json.Unmarshal(body, &in.values) != nil || in.values == nil) {
		refusal = middleware.BadRequest("The request body is not a JSON object.")
	}
	return in, refusal
}

func (in *input) has(name string) bool {
	_, given := in.values[name]
	return given
}

func (in *input) refuse(name, format string, args ...any) {
	in.mistakes = append(in.mistakes, link.Invalid(name, format, args...))
}

func (in *input) take(name string) any {
	defer delete(in.values, name)
	return in.values[name]
}

func (in *input) text(name string) string {
	value := in.take(name)
	if list, isList := value.([]any); isList && len(list) == 1 {
		value = list[0] // Every parameter of a query is a list.
	}
	switch value := value.(type) {
	case string:
		return value
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case nil:
	default:
		in.refuse(name, "%s must be one value.", name)
	}
	return ""
}

// required is [input.text] for a value that must be given.
func (in *input) required(name string) string {
	value := in.text(name)
	if strings.TrimSpace(value) == "" {
		in.refuse(name, "%s is missing.", name)
	}
	return value
}

// choice returns one of the choices, and the first if none is given.
func (in *input) choice(name string, choices ...string) string {
	value := in.text(name)
	if slices.Contains(choices, value) {
		return value
	}
	if value != "" {
		in.refuse(name, "%s must be one of %s.", name, strings.Join(choices, ", "))
	}
	return choices[0]
}

func (in *input) flag(name string, otherwise bool) bool {
	value := in.text(name)
	on, err := strconv.ParseBool(value)
	if err != nil && value != "" {
		in.refuse(name, "%s must be true or false.", name)
	}
	return on || err != nil && otherwise
}

// number returns a whole number that is not below least, if one is given.
func (in *input) number(name string, least, otherwise int) int {
	value := in.text(name)
	n, err := strconv.Atoi(value)
	if err == nil && least <= n && n <= math.MaxInt32 {
		return n
	}
	if value != "" {
		in.refuse(name, "%s must be a whole number from %d to %d.", name, least, math.MaxInt32)
	}
	return otherwise
}

func (in *input) time(name string) time.Time {
	value := in.text(name)
	// A plus sign that was not escaped in a query arrives as a space.
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", time.DateOnly} {
		if t, err := time.Parse(layout, strings.ReplaceAll(value, " ", "+")); err == nil && t.After(time.Time{}) {
			return t.UTC()
		}
	}
	if value != "" {
		in.refuse(name, "%s must be a date and time with its offset, such as 2030-01-31T09:00:00+00:00.", name)
	}
	return time.Time{}
}

// period returns startDate, and the moment after endDate. Shlink counts in seconds, and includes the last one.
func (in *input) period() (from, to time.Time) {
	if from, to = in.time("startDate"), in.time("endDate"); !to.IsZero() {
		to = to.Truncate(time.Second).Add(time.Second)
	}
	return from, to
}

// listOf takes a list whose items are all of one type.
func listOf[T any](in *input, name, what string) (items []T) {
	value := in.take(name)
	list, ok := value.([]any)
	for i := 0; ok && i < len(list); i++ {
		var item T
		item, ok = list[i].(T)
		items = append(items, item)
	}
	if !ok && value != nil {
		in.refuse(name, "%s must be a list of %s.", name, what)
		return nil
	}
	return items
}

func (in *input) texts(name string) []string { return listOf[string](in, name, "texts") }

func (in *input) err() error { return errors.Join(in.mistakes...) }

// finish is [input.err] for a body. It also refuses each field that was not taken and asks for something.
func (in *input) finish() error {
	for _, name := range slices.Sorted(maps.Keys(in.values)) {
		if !isEmpty(in.values[name]) && len(in.mistakes) < maxMistakes {
			name = name[:min(len(name), 40)]
			in.refuse(name, "Hopline cannot set %q here. Leave it out or empty.", name)
		}
	}
	return in.err()
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case object:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), func(inner any) bool { return !isEmpty(inner) })
	default:
		return value == nil || value == "" || value == false
	}
}
