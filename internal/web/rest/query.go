package rest

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/platform/paging"
	"hopline/internal/web/middleware"
)

// A query reads the parameters of a query string. An empty one counts as absent.
type query struct{ input[[]string] }

func parseQuery(raw string) (*query, *middleware.Refusal) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, middleware.BadRequest("The query string is not well formed. Percent-encode its values, and join them with &.")
	}
	return &query{input[[]string]{kind: "query parameter", values: values}}, nil
}

func (q *query) text(name string) string {
	values, given := q.take(name)
	switch {
	case !given:
	case len(values) > 1:
		q.mustBe(name, "given only once")
	case !utf8.ValidString(values[0]):
		q.mustBe(name, "percent-encoded UTF-8")
	default:
		return values[0]
	}
	return ""
}

// texts reads a parameter that is given once for each of its values, since those may hold commas.
func (q *query) texts(name string) []string {
	values, _ := q.take(name)
	if slices.ContainsFunc(values, func(value string) bool { return !utf8.ValidString(value) }) {
		q.mustBe(name, "percent-encoded UTF-8")
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// limit reads the length of a list.
func (q *query) limit(usual, most int) int {
	text := q.text("limit")
	if text == "" {
		return usual
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		q.mustBe("limit", "a whole number from 1 to "+strconv.Itoa(most))
	}
	return n
}

// page reads the only parameters of a plain list.
func (q *query) page() (paging.Request, error) {
	asked := paging.Request{First: q.limit(usualPage, paging.MaxSize), After: q.text("cursor")}
	return asked, q.finish()
}

// zone reads the time zone in which dates are meant.
func (q *query) zone() (name string, zone *time.Location) {
	name = cmp.Or(q.text("time_zone"), "UTC")
	zone, known := stats.Zone(name)
	if !known {

		q.mustBe("time_zone", "an IANA name, such as Europe/Paris or UTC")
		return name, time.UTC
	}
	return name, zone
}

func (q *query) flag(name string) *bool {
	answer := choose(&q.input, name, q.text(name), "true", "false")
	if answer == "" {
		return nil
	}
	return new(answer == "true")
}

// clickFilter reads a parameter for each dimension. It leaves `domain`, which also says where a code is.
func (q *query) clickFilter() stats.Filter {
	var labels click.Labels
	for d := range (click.EveryDimension &^ click.Domain.Set()).All {
		*labels.In(d) = q.text(middleware.SnakeCase(d.Describe().Column))
	}
	return stats.Filter(labels)
}

// dimensions reads a list of them, separated by commas.
func (q *query) dimensions(name string) (set click.DimensionSet) {
	for item := range strings.FieldsFuncSeq(q.text(name), func(r rune) bool { return r == ',' || r == ' ' }) {
		d, known := click.DimensionNamed(item)
		if !known {
			q.mustBe(name, "a list of dimensions such as channel,utm_source")
			return 0
		}
		set |= d.Set()
	}
	return set
}

// period reads a range of time. A date stands for its whole day in the zone, at either end.
func (q *query) period(fromName, toName string, zone *time.Location) (from, to time.Time) {
	from, _ = q.span(fromName, zone)
	last, to := q.span(toName, zone)
	if !last.IsZero() && from.After(last) && !from.Before(to) {
		q.refuse(fromName, "`%s` is after `%s`. Swap them.", fromName, toName)
	}
	return from, to
}

// span returns the start and end of a date, or an instant twice.
func (q *query) span(name string, zone *time.Location) (start, end time.Time) {
	text := q.text(name)
	if text == "" {
		return start, end
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil && day.Year() > 1 {
		return stats.StartOfDate(day, zone), stats.StartOfDate(day.AddDate(0, 0, 1), zone)
	}
	// The plus of an offset arrives as a space unless the client has encoded it.
	if t, ok := parseTime(strings.ReplaceAll(text, " ", "+")); ok {
		return t, t
	}
	q.mustBe(name, "a date such as 2030-01-31, or "+timeExample)
	return start, end
}
